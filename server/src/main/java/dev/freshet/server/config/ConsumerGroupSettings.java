package dev.freshet.server.config;

import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.listOf;
import static dev.freshet.server.config.Types.oneOf;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The broker settings of groups that use the consumer protocol. {@link BrokerSettings} lists them.
 */
public final class ConsumerGroupSettings {
  static final Table TABLE = new Table();

  public static final Setting<List<String>> ASSIGNORS =
      TABLE.add(
          "group.consumer.assignors",
          listOf(oneOf("uniform", "range")),
          List.of("uniform", "range"),
          "The assignors that members may ask for. The first is the default.");
  public static final Setting<Integer> MAX_SIZE =
      TABLE.add(
          "group.consumer.max.size",
          ints(1),
          Integer.MAX_VALUE,
          "The most members of one consumer group.");
  public static final Setting<String> MIGRATION_POLICY =
      TABLE.add(
          "group.consumer.migration.policy",
          new Policy(),
          "bidirectional",
          "Whether a group with members may change from the classic protocol, and back.");

  public static final TimingSettings TIMING = new TimingSettings(TABLE, "consumer");

  private ConsumerGroupSettings() {}

  static void check(Values broker) throws ConfigException {
    if (broker.get(ASSIGNORS).isEmpty()) {
      throw ConfigException.invalid(ASSIGNORS.name(), "", "name at least one of uniform and range");
    }
    TIMING.check(broker);
  }

  /** Kafka takes these in either case. */
  private static final class Policy extends ValueType<String> {
    private final ValueType<String> names =
        oneOf("bidirectional", "upgrade", "downgrade", "disabled");

    Policy() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return names.expected();
    }

    @Override
    @Nullable String read(String text) {
      return names.read(text.toLowerCase(Locale.ROOT));
    }
  }
}
