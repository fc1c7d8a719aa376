package dev.freshet.compat.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Commands that start a framework's JVM, tuned for a short life. */
final class Jvm {
  static final List<String> QUICK_START =
      List.of("-Xms256m", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  private Jvm() {}

  /** The jars that the install script fetched for a profile of its pom. */
  static Path installed(String profile) {
    Path folder = Checkout.root().resolve("compat-tests/frameworks/target").resolve(profile);
    assertThat(folder).as("the jars that compat-tests/frameworks/install fetches").isDirectory();
    return folder;
  }

  /** Runs on an installed class path. The words are JVM options, a class and its arguments. */
  static List<String> command(String profile, Path scratch, String... words) {
    Path folder = installed(profile);
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(QUICK_START);
    // A killed JVM removes neither its counters nor the native libraries that it unpacked.
    command.addAll(List.of("-XX:-UsePerfData", "-Djava.io.tmpdir=" + scratch));
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=info");
    command.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
    command.addAll(List.of("-cp", folder + File.pathSeparator + folder.resolve("*")));
    command.addAll(List.of(words));
    return command;
  }
}
