package dev.freshet.compat.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.TreeMap;

/** An HTTP port on loopback. */
final class Site implements AutoCloseable {
  private final Port port = Port.reserve();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  BrokerProcess on(BrokerProcess broker) {
    return broker.set("freshet.http.listener", address());
  }

  String address() {
    return BrokerProcess.HOST + ":" + port.number();
  }

  HttpResponse<String> get(String path) {
    return call("GET", path, "");
  }

  HttpResponse<String> call(String method, String path, String body) {
    try {
      var request =
          HttpRequest.newBuilder(URI.create("http://" + address() + path))
              .method(method, HttpRequest.BodyPublishers.ofString(body))
              .build();
      return client.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  String text() {
    HttpResponse<String> answer = get("/metrics");
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer.body();
  }

  /** By name and labels as they are written, but for the prefix, and with single quotes. */
  Map<String, Double> scrape() {
    Map<String, Double> values = new TreeMap<>();
    for (String line : text().lines().filter(each -> !each.startsWith("#")).toList()) {
      int gap = line.lastIndexOf(' ');
      values.put(
          line.substring(0, gap).replaceFirst("^freshet_", "").replace('"', '\''),
          Double.valueOf(line.substring(gap + 1)));
    }
    return values;
  }

  @Override
  public void close() {
    port.close();
  }
}
