package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Types.SECRET;
import static dev.freshet.server.config.Types.ints;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Who is let in, as far as that is set for a broker and not for one of its listeners. */
public final class AdmissionSettings {
  static final Table TABLE = new Table();

  public static final Setting<Integer> MAX_CONNECTIONS_PER_IP =
      TABLE.add(
          "max.connections.per.ip",
          ints(0),
          Integer.MAX_VALUE,
          "The most connections from one address.",
          DYNAMIC);
  public static final Setting<Map<String, Integer>> MAX_CONNECTIONS_PER_IP_OVERRIDES =
      TABLE.add(
          "max.connections.per.ip.overrides",
          new CountsByHost(),
          Map.of(),
          "Other limits for some addresses or host names.",
          DYNAMIC);
  public static final Setting<Optional<String>> SCRAM_FIRST_USERS =
      TABLE.addOptional(
          "freshet.scram.first.users",
          SECRET,
          "SCRAM users to create if the cluster has never had one.");

  private AdmissionSettings() {}

  /** A limit of 0 with no exception would lock out even the one who could take it back. */
  static void check(Values values) throws ConfigException {
    if (values.get(MAX_CONNECTIONS_PER_IP) == 0
        && values.get(MAX_CONNECTIONS_PER_IP_OVERRIDES).isEmpty()) {
      throw ConfigException.invalid(
          MAX_CONNECTIONS_PER_IP.name(),
          "0",
          "name the addresses that may connect in " + MAX_CONNECTIONS_PER_IP_OVERRIDES);
    }
  }

  private static final class CountsByHost extends ValueType<Map<String, Integer>> {
    CountsByHost() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return "a comma-separated list of host:count";
    }

    @Override
    @Nullable Map<String, Integer> read(String text) {
      var counts = new LinkedHashMap<String, Integer>();
      for (String pair : text.isEmpty() ? new String[0] : text.split(",", -1)) {
        int colon = pair.lastIndexOf(':');
        Integer count = ints(0).read(pair.substring(colon + 1).strip());
        if (colon < 0 || count == null || pair.substring(0, colon).isBlank()) {
          return null;
        }
        counts.put(pair.substring(0, colon).strip(), count);
      }
      return counts;
    }

    @Override
    String write(Map<String, Integer> counts) {
      var text = new StringJoiner(",");
      for (Map.Entry<String, Integer> count : counts.entrySet()) {
        text.add(count.getKey() + ":" + count.getValue());
      }
      return text.toString();
    }
  }
}
