package dev.freshet.compat.benchmark;

import java.util.Locale;
import java.util.Map;

/** When a broker syncs what is written to a topic. */
enum Flush {
  NEVER("neither syncs", Map.of("flush.messages", String.valueOf(Long.MAX_VALUE))),
  ALWAYS("both sync every write", Map.of("flush.messages", "1")),
  DEFAULT("defaults: only Freshet syncs", Map.of());

  /** Does for a whole broker what {@link #NEVER} does for a topic. */
  static final Map<String, String> BROKER_NEVER_SYNCS =
      Map.of("log.flush.interval.messages", String.valueOf(Long.MAX_VALUE));

  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // Always a Map.of.
  private final Map<String, String> topicConfig;

  Flush(String description, Map<String, String> topicConfig) {
    this.description = description;
    this.topicConfig = topicConfig;
  }

  String description() {
    return description;
  }

  Map<String, String> topicConfig() {
    return topicConfig;
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
