package dev.freshet.server.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A setting's value in force, and where it comes from.
 *
 * @param value null if the setting is unset
 * @param origins every place that gives it a value, the one in force first
 */
public record ConfigEntry(Setting<?> setting, @Nullable String value, List<Origin> origins) {
  /** The places where a value can be set, with Kafka's numbers for them. */
  public enum Source {
    TOPIC(1),
    GROUP(8),
    CLIENT_METRICS(7),
    BROKER(2),
    CLUSTER(3),
    FILE(4),
    DEFAULT(5);

    private final byte id;

    Source(int id) {
      this.id = (byte) id;
    }

    public byte id() {
      return id;
    }
  }

  /** A value as it was written in one place, under the name that it has there. */
  public record Origin(String name, String value, Source source) {}

  public Source source() {
    return origins.isEmpty() ? Source.DEFAULT : origins.get(0).source();
  }
}
