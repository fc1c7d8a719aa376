package dev.freshet.server.http;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table of routes.
 *
 * @param path a name in braces stands for any one segment, as in {@code /topics/{topic}}
 * @param parameters all that the query may hold
 * @param handler runs on a thread of its own, and may block
 */
public record Route(
    String method,
    String path,
    List<String> parameters,
    Need need,
    Function<Request, Response> handler) {

  /** From a line such as {@code GET /topics/{topic}?from&limit}. */
  public static Route of(String line, Need need, Function<Request, Response> handler) {
    List<String> words = List.of(line.split("[ ?&]", -1));
    return new Route(words.get(0), words.get(1), words.subList(2, words.size()), need, handler);
  }

  /** What stands for the names in braces, or null if the path is another. */
  @Nullable Map<String, String> match(List<String> segments) {
    String[] own = path.split("/", -1);
    if (own.length != segments.size()) {
      return null;
    }
    Map<String, String> values = new HashMap<>();
    for (int index = 0; index < own.length; index++) {
      if (own[index].startsWith("{")) {
        values.put(own[index].substring(1, own[index].length() - 1), segments.get(index));
      } else if (!own[index].equals(segments.get(index))) {
        return null;
      }
    }
    return values;
  }
}
