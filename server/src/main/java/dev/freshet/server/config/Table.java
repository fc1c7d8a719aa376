package dev.freshet.server.config;

import dev.freshet.server.config.Setting.Synonym;
import dev.freshet.server.config.Setting.Trait;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings of one kind of resource. Filled while its class is initialised, then only read. */
final class Table {
  private final Map<String, Setting<?>> byName = new LinkedHashMap<>();

  <T> Setting<T> add(Setting<T> setting) {
    if (byName.put(setting.name(), setting) != null) {
      throw new IllegalStateException(setting + " is defined twice");
    }
    return setting;
  }

  <T> Setting<T> add(
      String name, ValueType<T> type, T byDefault, String documentation, Trait... traits) {
    return add(new Setting<>(name, type, byDefault, documentation, List.<Synonym>of(), traits));
  }

  <T> Setting<Optional<T>> addOptional(
      String name, ValueType<T> type, String documentation, Trait... traits) {
    return add(name, type.orUnset(), Optional.empty(), documentation, traits);
  }

  void addAll(Table other) {
    for (Setting<?> setting : other.all()) {
      add(setting);
    }
  }

  @Nullable Setting<?> find(String name) {
    return byName.get(name);
  }

  /** The settings in the order of their definition. */
  Collection<Setting<?>> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  /** Checks the configs of a topic or group, where an unknown name is an error. */
  Values parseStrictly(String resourceKind, Map<String, String> configs) throws ConfigException {
    for (String name : configs.keySet()) {
      if (find(name) == null) {
        String meant = Spelling.nearest(name, byName.keySet());
        throw new ConfigException(
            "Unknown "
                + resourceKind
                + " config name: "
                + ConfigException.printable(name)
                + (meant == null ? "" : " (did you mean " + meant + "?)"));
      }
    }
    return Values.defaultsOf(this).withChecked(configs);
  }
}
