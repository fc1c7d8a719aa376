package dev.freshet.server.config;

import static dev.freshet.server.config.Types.LIST;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.listOf;

import dev.freshet.server.config.ConfigEntry.Origin;
import dev.freshet.server.config.ConfigEntry.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The configs of a subscription to client metrics. As on a Kafka without a telemetry plug-in, they
 * are checked and stored, and no client is ever asked for its metrics.
 */
public final class ClientMetricsSettings {
  private static final Table TABLE = new Table();

  public static final Setting<Integer> INTERVAL_MS =
      TABLE.add("interval.ms", ints(100, 3_600_000), 300_000, "How often clients would report.");

  static {
    TABLE.add("metrics", LIST, List.of(), "Prefixes of the names of metrics, or * for all.");
    TABLE.add("match", listOf(new Selector()), List.of(), "Which clients are meant.");
  }

  private ClientMetricsSettings() {}

  public static @Nullable Setting<?> find(String name) {
    return TABLE.find(name);
  }

  /** Checks some or all of one subscription's configs. */
  public static void validate(Map<String, String> configs) throws ConfigException {
    TABLE.parseStrictly("client metrics", configs);
  }

  /** Every setting of a subscription that has these configs of its own. */
  public static List<ConfigEntry> describe(Map<String, String> own) {
    Values values = Values.defaultsOf(TABLE).withStored(own);
    var entries = new ArrayList<ConfigEntry>();
    for (Setting<?> setting : TABLE.all()) {
      String text = values.text(setting);
      List<Origin> origins =
          text != null && own.containsKey(setting.name())
              ? List.of(new Origin(setting.name(), text, Source.CLIENT_METRICS))
              : List.of();
      entries.add(new ConfigEntry(setting, text, origins));
    }
    return entries;
  }

  private static final class Selector extends ValueType<String> {
    private static final List<String> TRAITS =
        List.of(
            "client_id",
            "client_instance_id",
            "client_software_name",
            "client_software_version",
            "client_source_address",
            "client_source_port");

    Selector() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return "NAME=REGEX, with a name among " + String.join(", ", TRAITS);
    }

    @Override
    @Nullable String read(String text) {
      String[] sides = text.split("=", 0);
      if (sides.length != 2 || !TRAITS.contains(sides[0].strip())) {
        return null;
      }
      try {
        Pattern.compile(sides[1].strip());
        return text;
      } catch (PatternSyntaxException e) {
        return null;
      }
    }
  }
}
