package dev.freshet.server.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.Setting.Trait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Holds the tables of docs/configuration.md to those of the code, or rewrites them. */
final class ConfigurationPageTest {
  private static final Path PAGE = Path.of("../docs/configuration.md");
  private static final Map<Setting<?>, String> MACHINE_DEFAULTS =
      Map.of(
          BrokerSettings.NUM_NETWORK_THREADS, "the number of cores",
          BrokerSettings.LOG_DIR, "`$XDG_DATA_HOME/freshet`, else `~/.local/share/freshet`");

  @Test
  void thePageListsEverySetting() throws IOException {
    String page = Files.readString(PAGE);
    page =
        withTable(
            page,
            "broker",
            table(
                "Setting | Default | Values | Live | Meaning",
                ownBrokerSettings(),
                s ->
                    List.of(
                        name(s),
                        byDefault(s),
                        values(s),
                        s.isDynamic()
                            ? "yes"
                            : s.has(Trait.DYNAMIC_PER_LISTENER) ? "per listener" : "",
                        s.documentation())));
    page =
        withTable(
            page,
            "topic",
            table(
                "Config | Broker setting | Default | Values | Meaning",
                TopicSettings.all(),
                s -> List.of(name(s), synonyms(s), byDefault(s), values(s), s.documentation())));
    page =
        withTable(
            page,
            "group",
            table(
                "Config | Default | Values | Meaning",
                GroupSettings.all(),
                s -> List.of(name(s), byDefault(s), values(s), s.documentation())));
    page =
        withTable(
            page,
            "refused",
            table(
                "Key | Allowed value | Freshet has no",
                ForeignKeys.REFUSED,
                r -> List.of(code(r.key()), code(r.harmless()), r.lack())));
    if (Boolean.getBoolean("updateDocs")) {
      Files.writeString(PAGE, page);
    }

    assertThat(Files.readString(PAGE))
        .as("Run this test with -DupdateDocs to rewrite the tables")
        .isEqualTo(page);
    for (Setting<?> setting : BrokerSettings.all()) {
      assertThat(page).contains(name(setting));
    }
  }

  private static List<Setting<?>> ownBrokerSettings() {
    var ofTopics =
        TopicSettings.all().stream()
            .flatMap(s -> s.synonyms().stream())
            .map(Setting.Synonym::setting)
            .toList();
    return BrokerSettings.all().stream().filter(s -> !ofTopics.contains(s)).toList();
  }

  private static String withTable(String page, String name, String table) {
    String start = "<!-- generated: " + name + " -->\n";
    assertThat(page).contains(start);
    int from = page.indexOf(start) + start.length();
    return page.substring(0, from) + table + page.substring(page.indexOf("<!-- end -->", from));
  }

  private static <R> String table(
      String header, Collection<R> rows, Function<R, List<String>> cells) {
    String rule = header.replaceAll("[A-Za-z]([A-Za-z ]*[a-z])?", "---");
    return rows.stream()
        .map(row -> "| " + String.join(" | ", cells.apply(row)) + " |\n")
        .collect(joining("", "\n| " + header + " |\n| " + rule + " |\n", "\n"));
  }

  private static String name(Setting<?> setting) {
    return code(setting.name());
  }

  private static String synonyms(Setting<?> setting) {
    return setting.synonyms().stream().map(s -> name(s.setting())).collect(joining(", "));
  }

  private static String byDefault(Setting<?> setting) {
    String text = setting.defaultText();
    return MACHINE_DEFAULTS.getOrDefault(setting, text == null ? "unset" : code(text));
  }

  private static String values(Setting<?> setting) {
    if (setting.has(Trait.DEFAULT_ONLY)) {
      return "the default only";
    }
    return setting
        .type()
        .expected()
        .replaceAll("a whole number from (\\S+) to 2147483647", "int ≥ $1")
        .replace("a whole number of at least", "long ≥")
        .replace("a whole number from ", "")
        .replace("a whole number", "long")
        .replace("a comma-separated list", "list")
        .replace(" with no empty item", "")
        .replace(", each item one of", " of")
        .replace("one of ", "");
  }

  private static String code(String text) {
    return text.isEmpty() ? "empty" : "`" + text + "`";
  }
}
