package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.longs;

import dev.freshet.server.config.Setting.Synonym;
import java.util.List;
import java.util.Optional;

/** The topic defaults that a broker's file can give under several names, the strongest first. */
final class TimeSynonyms {
  private static final long MINUTE_MS = 60_000;
  private static final long HOUR_MS = 60 * MINUTE_MS;

  static final List<Synonym> RETENTION =
      List.of(
          millis("log.retention.ms", Long.MIN_VALUE, "retention.ms"),
          fallback(
              "log.retention.minutes",
              ints(Integer.MIN_VALUE).orUnset(),
              Optional.empty(),
              MINUTE_MS,
              "log.retention.ms"),
          fallback(
              "log.retention.hours",
              ints(Integer.MIN_VALUE),
              168,
              HOUR_MS,
              "log.retention.minutes"));
  static final List<Synonym> ROLL =
      List.of(
          millis("log.roll.ms", 1, "segment.ms"),
          fallback("log.roll.hours", ints(1), 168, HOUR_MS, "log.roll.ms"));
  static final List<Synonym> ROLL_JITTER =
      List.of(
          millis("log.roll.jitter.ms", 0, "segment.jitter.ms"),
          fallback("log.roll.jitter.hours", ints(0), 0, HOUR_MS, "log.roll.jitter.ms"));
  static final List<Synonym> FLUSH =
      List.of(
          millis("log.flush.interval.ms", 0, "flush.ms"),
          fallback(
              "log.flush.scheduler.interval.ms",
              longs(0),
              Long.MAX_VALUE,
              1,
              "log.flush.interval.ms"));

  private TimeSynonyms() {}

  private static Synonym millis(String name, long min, String topicName) {
    String doc = "The " + topicName + " of topics that set none.";
    return new Synonym(
        new Setting<>(name, longs(min).orUnset(), Optional.empty(), doc, List.of(), DYNAMIC), 1);
  }

  private static <T> Synonym fallback(
      String name, ValueType<T> type, T byDefault, long unitMs, String stronger) {
    String doc = "Counts when " + stronger + " is unset.";
    return new Synonym(new Setting<>(name, type, byDefault, doc, List.of()), unitMs);
  }
}
