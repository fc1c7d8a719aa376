package dev.freshet.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class ConfigFileTest {
  private static final String CLEAN =
      """
      node.id=3
      # Größe
      log.dirs=/données,\\
         /日本
      """;

  @TempDir Path folder;

  static List<String> waysToSaveIt() {
    return List.of(
        CLEAN,
        "\uFEFF" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\r\n"),
        CLEAN.replace("=", " = ").indent(2),
        CLEAN.strip());
  }

  @ParameterizedTest
  @MethodSource("waysToSaveIt")
  void readsLikeACleanFile(String text) throws Exception {
    Path file = Files.writeString(folder.resolve("f"), text);

    assertThat(ConfigFile.read(file)).isEqualTo(Map.of("node.id", "3", "log.dirs", "/données,/日本"));
  }

  @Test
  void aCommentMayBeInAnyEncoding() throws Exception {
    Path file = Files.writeString(folder.resolve("f"), "# Größe\nnode.id=3", ISO_8859_1);

    assertThat(ConfigFile.read(file)).isEqualTo(Map.of("node.id", "3"));
  }

  @Test
  void settingsInAnotherEncodingAreRefusedNotMisread() throws Exception {
    for (var charset : List.of(ISO_8859_1, UTF_16, UTF_16LE)) {
      assertRefused("log.dirs=/données\n".getBytes(charset), "Save it as UTF-8");
    }
  }

  @Test
  void aFileThatIsNoPropertiesFileIsRefused() throws Exception {
    assertRefused("log.dirs=C:\\users\\me".getBytes(ISO_8859_1), "Write a backslash as \\\\");
    assertRefused(new byte[(1 << 20) + 1], "larger than 1 MiB");
    assertThatThrownBy(() -> ConfigFile.read(folder.resolve("none")))
        .hasMessageContaining("none: there is no such file");
    assertThatThrownBy(() -> ConfigFile.read(folder))
        .hasMessageStartingWith("Cannot read " + folder);
  }

  private void assertRefused(byte[] content, String reason) throws IOException {
    Path file = Files.write(folder.resolve("f"), content);
    assertThatThrownBy(() -> ConfigFile.read(file))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(file.toString(), reason);
  }
}
