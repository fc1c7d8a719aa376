package dev.freshet.compat.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.Utils;

/** A program that has run to its end, and what it printed. */
public record Finished(int status, String out, String err) {
  /** Runs a command with the given standard input. One that does not end fails the test. */
  public static Finished run(List<String> command, String input) {
    try {
      // Files instead of pipes, so that neither side can block the other.
      Path folder = Files.createTempDirectory("freshet-run-");
      try {
        return run(command, input, folder);
      } finally {
        Utils.delete(folder.toFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs {@code bin/freshet} with these arguments and no input. */
  public static Finished freshet(String... arguments) {
    return freshet(List.of(), arguments);
  }

  public static Finished freshet(List<String> first, String... more) {
    var command = new ArrayList<>(List.of(Checkout.launcher().toString()));
    command.addAll(first);
    command.addAll(List.of(more));
    return run(command, "");
  }

  private static Finished run(List<String> command, String input, Path folder) throws IOException {
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    Process process =
        new ProcessBuilder(command)
            .redirectInput(Files.writeString(folder.resolve("in"), input).toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    long patienceMs = Eventually.PATIENCE.toMillis();
    boolean ended =
        process.onExit().completeOnTimeout(null, patienceMs, TimeUnit.MILLISECONDS).join() != null;
    if (!ended) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      fail(
          "The program did not end. It printed:%n%s%n%s",
          Files.readString(out), Files.readString(err));
    }
    return new Finished(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  public void assertSuccess() {
    assertThat(status).as("exit status after printing:%n%s%n%s", out, err).isZero();
  }

  /** Asserts success and returns the lines of standard output that are not blank. */
  public List<String> lines() {
    assertSuccess();
    return out.lines().filter(line -> !line.isBlank()).toList();
  }

  /** As {@link #lines}, with the padding of each column reduced to one space. */
  public List<String> rows() {
    return lines().stream().map(line -> line.strip().replaceAll("\\s+", " ")).toList();
  }

  /** Asserts failure and returns all that was printed. */
  public String failure() {
    assertThat(status).as("exit status after printing:%n%s%n%s", out, err).isNotZero();
    return out + err;
  }
}
