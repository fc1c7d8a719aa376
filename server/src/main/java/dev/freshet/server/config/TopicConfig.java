package dev.freshet.server.config;

import dev.freshet.server.config.Setting.Synonym;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The configs in force for a topic: its own, then the broker's. Immutable; equal by value. */
public final class TopicConfig {
  private final Values values;

  private TopicConfig(Values values) {
    this.values = values;
  }

  /** The config of a topic that sets nothing itself. */
  static TopicConfig inheritedFrom(Values broker) {
    var inherited = new HashMap<String, String>();
    for (Setting<?> setting : TopicSettings.all()) {
      for (Synonym synonym : setting.synonyms()) {
        String text = broker.text(synonym.setting());
        if (text != null) {
          // A setting with several names is a time, and any negative time means "for ever".
          boolean isTime = setting.synonyms().size() > 1;
          inherited.put(
              setting.name(),
              isTime ? Long.toString(Math.max(-1, Long.parseLong(text) * synonym.factor())) : text);
          break;
        }
      }
    }
    return new TopicConfig(Values.defaultsOf(TopicSettings.TABLE).withStored(inherited));
  }

  TopicConfig with(Map<String, String> overrides) {
    return overrides.isEmpty() ? this : new TopicConfig(values.withStored(overrides));
  }

  /** The value in force. That of {@code segment.bytes} gives way to its internal twin, if set. */
  @SuppressWarnings("unchecked") // Both segment sizes are integers.
  public <T> T get(Setting<T> setting) {
    if (setting == TopicSettings.SEGMENT_BYTES) {
      Optional<Integer> internal = values.get(TopicSettings.INTERNAL_SEGMENT_BYTES);
      if (internal.isPresent()) {
        return (T) internal.get();
      }
    }
    return values.get(setting);
  }

  Values values() {
    return values;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof TopicConfig that && values.equals(that.values));
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }
}
