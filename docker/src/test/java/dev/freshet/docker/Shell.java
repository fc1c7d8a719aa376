package dev.freshet.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;

/** Runs programs, and waits for what they do in their own time. */
final class Shell {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private Shell() {}

  /** A program's exit status, and both of its outputs together. */
  record Result(int status, String output) {
    String succeeded() {
      assertThat(status).as("the exit status after:%n%s", output).isZero();
      return output.strip();
    }
  }

  /** The words of {@code command}, which has spaces between them, then those of {@code more}. */
  static Result run(String command, String... more) {
    List<String> words = new ArrayList<>();
    words.addAll(List.of(command.strip().split("\\s+", 0)));
    words.addAll(List.of(more));
    try {
      Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Result(process.onExit().join().exitValue(), output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void eventually(ThrowingRunnable assertions) {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(assertions);
  }
}
