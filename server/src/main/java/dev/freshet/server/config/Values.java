package dev.freshet.server.config;

import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A parsed value for each setting of one table. Immutable. */
final class Values {
  private final Table table;
  private final IdentityHashMap<Setting<?>, Object> values;

  private Values(Table table, IdentityHashMap<Setting<?>, Object> values) {
    this.table = table;
    this.values = values;
  }

  static Values defaultsOf(Table table) {
    var values = new IdentityHashMap<Setting<?>, Object>(table.all().size());
    for (Setting<?> setting : table.all()) {
      values.put(setting, setting.defaultValue());
    }
    return new Values(table, values);
  }

  @SuppressWarnings("unchecked") // Each value was made by its own setting's type.
  <T> T get(Setting<T> setting) {
    Object value = values.get(setting);
    if (value == null) {
      throw new IllegalArgumentException(setting + " belongs to another table");
    }
    return (T) value;
  }

  <T> @Nullable String text(Setting<T> setting) {
    return setting.type().write(get(setting));
  }

  <T> Values with(Setting<T> setting, T value) {
    var changed = new IdentityHashMap<>(values);
    changed.put(setting, value);
    return new Values(table, changed);
  }

  /** Applies a user's text. Names that are not in the table are passed over. */
  Values withChecked(Map<String, String> texts) throws ConfigException {
    var changed = new IdentityHashMap<>(values);
    for (Map.Entry<String, String> entry : texts.entrySet()) {
      Setting<?> setting = table.find(entry.getKey());
      if (setting != null) {
        changed.put(setting, setting.parse(entry.getValue()));
      }
    }
    return new Values(table, changed);
  }

  /**
   * Applies text that was checked before it was stored. What this version cannot read is passed
   * over, so that replaying metadata never fails on a config.
   */
  Values withStored(Map<String, String> texts) {
    if (texts.isEmpty()) {
      return this;
    }
    var changed = new IdentityHashMap<>(values);
    for (Map.Entry<String, String> entry : texts.entrySet()) {
      Setting<?> setting = table.find(entry.getKey());
      Object value = setting == null ? null : setting.parseStored(entry.getValue());
      if (value != null) {
        changed.put(setting, value);
      }
    }
    return new Values(table, changed);
  }

  /** Fails unless the first setting's value is at most the second's. */
  <N extends Number> void requireOrdered(Setting<N> low, Setting<N> high) throws ConfigException {
    if (get(low).longValue() > get(high).longValue()) {
      throw ConfigException.invalid(
          low.name(), get(low).toString(), "use at most " + high + ", which is " + get(high));
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Values that) || table != that.table) {
      return false;
    }
    for (Setting<?> setting : table.all()) {
      if (!get(setting).equals(that.get(setting))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (Setting<?> setting : table.all()) {
      hash = 31 * hash + get(setting).hashCode();
    }
    return hash;
  }
}
