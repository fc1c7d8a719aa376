package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.controls.Controls;
import dev.freshet.server.controls.Lab;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Holds docs/controls.md to what the broker does. */
final class ControlsPageTest {
  @RegisterExtension static final Lab lab = new Lab("freshet.http.listener=127.0.0.1:0");

  private static final Path PAGE = Path.of("../docs/controls.md");

  @Test
  void itListsEveryRouteWithItsParameters() throws Exception {
    List<String> listed =
        Pattern.compile("(?m)^\\| `([A-Z]+ /\\S+)` ")
            .matcher(Files.readString(PAGE))
            .results()
            .map(row -> row.group(1))
            .toList();

    assertThat(listed)
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(
                    ControlRoutes.of(new Controls()).stream(),
                    Stream.of(HealthRoute.of(() -> true)))
                .map(
                    route ->
                        route.method()
                            + " "
                            + route.path()
                            + (route.parameters().isEmpty()
                                ? ""
                                : "?" + String.join("&", route.parameters())))
                .toList());
  }

  @Test
  void itsCommandsGiveTheAnswersThatItShows() throws Exception {
    lab.createTopic("orders", 1);
    lab.createTopic("prices", 1, "cleanup.policy=compact");
    Lab.send(lab.producer(), "orders", "first", "second");
    var consumer = lab.member("billing", "classic", "orders");
    Lab.take(consumer, 2);
    consumer.commitSync();
    String address = "127.0.0.1:" + lab.broker().httpAddress().orElseThrow().getPort();
    List<MatchResult> examples =
        Pattern.compile("(?ms)^(curl .*?)\n# (.*?)$")
            .matcher(Files.readString(PAGE))
            .results()
            .toList();
    assertThat(examples).hasSizeGreaterThan(10);

    for (MatchResult example : examples) {
      var shell =
          new ProcessBuilder("sh", "-c", example.group(1).replace("localhost:9080", address));
      shell.environment().put("no_proxy", "*");
      Process curl = shell.redirectErrorStream(true).start();
      String shown =
          Stream.of(example.group(2).split("…", -1))
              .map(Pattern::quote)
              .collect(Collectors.joining(".*"));

      assertThat(new String(curl.getInputStream().readAllBytes(), UTF_8))
          .as(example.group(1))
          .matches(shown);
      assertThat(curl.waitFor()).as(example.group(1)).isZero();
    }
  }
}
