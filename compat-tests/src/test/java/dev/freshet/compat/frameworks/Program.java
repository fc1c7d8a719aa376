package dev.freshet.compat.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.TerminalFailureException;
import org.awaitility.core.ThrowingRunnable;

/** A process that runs beside a test, and ends with the test or with this JVM. */
final class Program implements AutoCloseable {
  /** Frameworks start slowly on a busy machine. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private static final int LINES_SHOWN = 40;

  private final Path log;
  private final Process process;
  private final Thread killAtExit = new Thread(this::kill);

  /** Starts a command. The name is that of its log, which outlasts the test. */
  Program(String name, List<String> command) throws IOException {
    String broker = BrokerKind.selected().name().toLowerCase(Locale.ROOT);
    Path logs = Checkout.root().resolve("compat-tests/target/frameworks").resolve(broker);
    log = Files.createDirectories(logs).resolve(name + ".log");
    var builder = new ProcessBuilder(command).directory(logs.toFile()).redirectErrorStream(true);
    // Without this, Spark looks for a network interface other than loopback.
    builder.environment().put("SPARK_LOCAL_IP", BrokerProcess.HOST);
    process = builder.redirectOutput(log.toFile()).start();
    Runtime.getRuntime().addShutdownHook(killAtExit);
  }

  /** Repeats assertions about the program's work until they pass, or the program ends. */
  void await(ThrowingRunnable assertions) throws IOException {
    try {
      Awaitility.await()
          .atMost(PATIENCE)
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .pollInterval(Duration.ofMillis(250))
          .failFast("The program ended", () -> !process.isAlive())
          .untilAsserted(assertions);
    } catch (ConditionTimeoutException | TerminalFailureException e) {
      List<String> lines = output();
      var last = lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size());
      throw new AssertionError(log + " ends with:\n" + String.join("\n", last), e);
    }
  }

  void type(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** The lines of standard output and standard error so far. */
  List<String> output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8).lines().toList();
  }

  /** The rest of each line of output that begins with a prefix. */
  List<String> outputAfter(String prefix) throws IOException {
    return output().stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }

  int awaitExit() {
    return process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join().exitValue();
  }

  /** Sends SIGTERM and waits until the process is gone. */
  void stop() {
    process.destroy();
    awaitExit();
  }

  /** Sends SIGKILL and waits until the process is gone. */
  void kill() {
    var children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    awaitExit();
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(killAtExit);
  }
}
