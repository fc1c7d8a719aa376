package dev.freshet.compat.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The project's source tree, and the JVM that its tests run on. */
public final class Checkout {
  private Checkout() {}

  /** The folder of the root pom. Without Maven, tests must run from the module's folder. */
  public static Path root() {
    return Path.of(System.getProperty("freshet.root", "..")).toAbsolutePath().normalize();
  }

  public static Path launcher() {
    return root().resolve("bin/freshet");
  }

  /** A command that runs a class of the test class path, such as one of Kafka's tools. */
  public static List<String> java(List<String> jvmOptions, String mainClass, String... arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
    command.addAll(List.of(arguments));
    return command;
  }
}
