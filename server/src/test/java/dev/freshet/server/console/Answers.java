package dev.freshet.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.controls.Lab;
import dev.freshet.server.http.RawHttp;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Calls the console's routes, and finds things in their answers. */
final class Answers {
  private Answers() {}

  static Map<String, Object> get(Lab lab, String path) throws IOException {
    return jsonOf(RawHttp.call(lab.broker(), "GET /api/" + path));
  }

  static Map<String, Object> post(Lab lab, String path, String field, Object cursor)
      throws IOException {
    String body = "{\"" + field + "\":\"" + cursor + "\"}";
    return jsonOf(RawHttp.call(lab.broker(), "POST /api/" + path, body));
  }

  private static Map<String, Object> jsonOf(RawHttp.Answer answer) throws IOException {
    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    return answer.json();
  }

  /** Follows names with dots between them. Past a list, it gives a list. */
  static Object at(Object json, String path) {
    if (json instanceof List<?> list) {
      return list.stream().map(each -> at(each, path)).toList();
    }
    String[] steps = path.split("\\.", 2);
    Object next = json == null ? null : ((Map<?, ?>) json).get(steps[0]);
    return steps.length == 1 ? next : at(next, steps[1]);
  }

  @SuppressWarnings("unchecked")
  static List<Object> all(Object json, String path) {
    return (List<Object>) at(json, path);
  }

  static List<String> valuesIn(Object page) {
    return all(page, "records.value").stream().map(Answers::text).toList();
  }

  static String text(Object field) {
    return new String(Base64.getDecoder().decode((String) at(field, "base64")), UTF_8);
  }
}
