package dev.freshet.compat.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays each transcript of Kafka's tools on a new broker. A transcript holds for both brokers, and
 * so shows all in which their output differs.
 *
 * <p>A command follows {@code $}, or {@code ?} if it may be repeated until the broker has caught
 * up. The lines under it are its output, without padding and stack traces, and in any order, since
 * tools print from hash tables. There {@code *} stands for any text and {@code ...} for any other
 * lines. A line that starts with {@code kafka|} or {@code freshet|} is expected of that broker
 * alone.
 */
@Tag("heavy")
class TranscriptsTest {
  private static final Path FOLDER = Checkout.root().resolve("compat-tests/src/test/transcripts");
  private static final String OTHER_LINES = "...";
  private static final Pattern STACK_TRACE =
      Pattern.compile("(at |\\.\\.\\. \\d+ more|Caused by: |Suppressed: ).*");

  static List<String> transcripts() throws IOException {
    try (var files = Files.list(FOLDER)) {
      return files.map(file -> "" + file.getFileName()).filter(n -> n.endsWith(".txt")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("transcripts")
  void theToolsPrintWhatTheTranscriptSays(String name) throws IOException {
    String[] steps = Files.readString(FOLDER.resolve(name)).split("(?m)^(?=[$?] )", 0);
    assertThat(steps).hasSizeGreaterThan(1);
    try (var tools = new ToolsInOneJvm();
        var broker = BrokerProcess.create().start()) {
      for (String step : steps) {
        if (step.startsWith("?")) {
          Eventually.holds(() -> play(step, tools, broker));
        } else {
          play(step, tools, broker);
        }
      }
    }
  }

  private static void play(String step, ToolsInOneJvm tools, BrokerProcess broker)
      throws IOException {
    String command = step.lines().findFirst().orElseThrow().substring(2);
    List<String> printed =
        tools.run(
            command
                .replace("BROKER", "--bootstrap-server " + broker.bootstrap())
                .replace("FOLDER", FOLDER.toString()));
    List<String> unclaimed = new ArrayList<>();
    printed.stream()
        .map(line -> line.strip().replaceAll("\\s+", " "))
        .filter(line -> !line.isEmpty() && !STACK_TRACE.matcher(line).matches())
        .forEach(unclaimed::add);
    List<String> expected = expected(step.lines().skip(1), broker.kind());
    String story = command + " printed:\n" + String.join("\n", printed);
    for (String line : expected.stream().filter(each -> !each.equals(OTHER_LINES)).toList()) {
      var pattern = Pattern.compile(Pattern.quote(line).replace("*", "\\E.*\\Q"));
      Optional<String> found = unclaimed.stream().filter(pattern.asMatchPredicate()).findFirst();
      assertThat(found).as("%s%nbut not: %s", story, line).isPresent();
      unclaimed.remove(found.orElseThrow());
    }
    if (!expected.contains(OTHER_LINES)) {
      assertThat(unclaimed).as("%s", story).isEmpty();
    }
  }

  private static List<String> expected(Stream<String> lines, BrokerKind kind) {
    String own = kind.name().toLowerCase(Locale.ROOT) + "| ";
    return lines
        .map(line -> line.startsWith(own) ? line.substring(own.length()) : line)
        .filter(line -> !line.isEmpty() && !line.matches("(kafka|freshet)\\| .*"))
        .toList();
  }
}
