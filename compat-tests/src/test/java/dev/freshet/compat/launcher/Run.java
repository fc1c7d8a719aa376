package dev.freshet.compat.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.compat.harness.RawClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;

/** A command that was started, and what it prints. */
final class Run {
  /** Long enough for a build on a busy machine. */
  static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Path out;
  private final Path err;
  private final Process process;

  Run(ProcessBuilder command, Path outputPrefix) throws IOException {
    out = Path.of(outputPrefix + ".out");
    err = Path.of(outputPrefix + ".err");
    process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  static MetadataResponseData metadata(String host, int port) {
    try (var client = new RawClient(host, port)) {
      return client.call(new MetadataRequestData(), 12);
    }
  }

  ProcessHandle process() {
    return process.toHandle();
  }

  String out() throws IOException {
    return Files.readString(out);
  }

  String err() throws IOException {
    return Files.readString(err);
  }

  Run awaitAnswer(int port) throws IOException {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .dontCatchUncaughtExceptions()
        .ignoreException(UncheckedIOException.class)
        .until(() -> !process.isAlive() || metadata("127.0.0.1", port) != null);
    assertThat(process.isAlive()).as("The broker runs. Its log:%n%s", err()).isTrue();
    return this;
  }

  int awaitExit() {
    return process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join().exitValue();
  }

  /** Waits for status 0, and returns the standard output. */
  String succeeds() throws IOException {
    int status = awaitExit();
    assertThat(status).as("The exit status, after:%n%s", err()).isZero();
    return out();
  }

  /** Waits for this status, and returns the one line that is all the command printed. */
  String failsWithOneLine(int status) throws IOException {
    assertThat(awaitExit()).as("The exit status, after:%n%s", err()).isEqualTo(status);
    assertThat(out()).isEmpty();
    assertThat(err()).hasLineCount(1).doesNotContain("Exception");
    return err().strip();
  }

  /** Sends SIGTERM and waits for status 0. */
  void stop() throws IOException {
    process.destroy();
    succeeds();
  }

  void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    awaitExit();
  }
}
