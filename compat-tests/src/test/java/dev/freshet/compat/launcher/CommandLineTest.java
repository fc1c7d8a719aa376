package dev.freshet.compat.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.FreshetOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@FreshetOnly
class CommandLineTest {
  @RegisterExtension final Terminal terminal = new Terminal();

  @Test
  void helpNamesTheCommandsAndStartsNothing() throws IOException {
    String help = terminal.freshet("--help").succeeds();

    assertThat(help).contains("start", "health", "--override", "FRESHET_OPTS");
    assertThat(terminal.freshet("start", "none.properties", "--help").succeeds()).isEqualTo(help);
  }

  @Test
  void printsItsVersion() throws IOException {
    assertThat(terminal.freshet("--version").succeeds())
        .matches("Freshet \\d+\\.\\d+\\.\\d+\\S*\n");
  }

  @ParameterizedTest
  @CsvSource({
    "stat, no command stat",
    "start none --overide a=b, no option --overide",
    "start none --override, needs a value",
    "start none --override node.id, needs KEY=VALUE",
    "start one two, Only one FILE",
    "health --bootstrap-server 127.0.0.1, needs HOST:PORT",
    "health --bootstrap-server 127.0.0.1:65536, from 1 to 65535",
    "health none --timeout-ms=soon, --timeout-ms must be",
  })
  void explainsAWrongCommandLine(String words, String explanation) throws IOException {
    assertThat(terminal.freshet(words.split(" ", -1)).failsWithOneLine(2))
        .contains(explanation, "--help");
  }

  @Test
  void controlCharactersInArgumentsStayText() throws IOException {
    assertThat(terminal.freshet("a\nb").failsWithOneLine(2)).contains("a\\u000ab");
  }

  @Test
  void saysWhenJavaIsMissing() throws IOException {
    terminal.export("JAVA_HOME", terminal.folder().toString());

    assertThat(terminal.start().failsWithOneLine(1)).contains("Cannot find Java", "JAVA_HOME");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.8.0_402", "11.0.22", "16"})
  void saysWhenJavaIsTooOld(String version) throws IOException {
    Path java = Files.createDirectories(terminal.folder().resolve("jdk/bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho '    java.version = " + version + "' >&2\n");
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
    terminal.export("JAVA_HOME", terminal.folder().resolve("jdk").toString());

    assertThat(terminal.start().failsWithOneLine(1)).contains(version, "too old", "Java 17");
  }
}
