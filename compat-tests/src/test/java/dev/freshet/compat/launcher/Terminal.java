package dev.freshet.compat.launcher;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs commands for one test, as a user whose data and cache folders are temporary. Afterwards it
 * ends what still runs and removes the files.
 */
final class Terminal implements BeforeEachCallback, AfterEachCallback {
  private final List<Run> runs = new ArrayList<>();
  private final List<Port> ports = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private List<String> launcher = List.of(Checkout.launcher().toString());
  private Path folder;
  private int port;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory("freshet-launcher-").toRealPath();
    port = anotherPort();
    export("JAVA_HOME", System.getProperty("java.home"));
    export("XDG_DATA_HOME", folder.resolve("share").toString());
    export("XDG_CACHE_HOME", folder.resolve("cache").toString());
    for (String name : List.of("FRESHET_OPTS", "FRESHET_HEAP_OPTS", "FRESHET_CLASS_ARCHIVE")) {
      export(name, "");
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    runs.forEach(Run::kill);
    ports.forEach(Port::close);
    run("chmod", "-R", "u+w", folder.toString()).awaitExit();
    Utils.delete(folder.toFile());
  }

  /** The working folder of every command. */
  Path folder() {
    return folder;
  }

  /** Where a broker keeps its data unless told otherwise. */
  Path dataFolder() {
    return folder.resolve("share/freshet");
  }

  /** The port on which {@link #start} listens. */
  int port() {
    return port;
  }

  int anotherPort() {
    Port reserved = Port.reserve();
    ports.add(reserved);
    return reserved.number();
  }

  void export(String name, String value) {
    environment.put(name, value);
  }

  /** Sets the words that {@link #freshet} and {@link #start} begin with. */
  void useLauncher(String... words) {
    launcher = List.of(words);
  }

  /** Starts on the shipped settings, on {@link #port}, with these overrides. */
  Run start(String... overrides) throws IOException {
    var words =
        new ArrayList<>(List.of("start", "--override", "listeners=PLAINTEXT://127.0.0.1:" + port));
    for (String override : overrides) {
      words.addAll(List.of("--override", override));
    }
    return freshet(words.toArray(String[]::new));
  }

  Run freshet(String... arguments) throws IOException {
    var words = new ArrayList<>(launcher);
    words.addAll(List.of(arguments));
    return run(words.toArray(String[]::new));
  }

  Run run(String... words) throws IOException {
    var command = new ProcessBuilder(words).directory(folder.toFile());
    // The JVM announces these on stderr, which tests read.
    command.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    command.environment().putAll(environment);
    var run = new Run(command, folder.resolve("run-" + runs.size()));
    runs.add(run);
    return run;
  }
}
