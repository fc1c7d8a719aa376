package dev.freshet.server.api.configs;

import static dev.freshet.server.config.ConfigException.printable;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.Setting;
import dev.freshet.server.config.ValueType;
import dev.freshet.server.metadata.Refusal;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One change to one config, as a request gives it. */
record Operation(byte code, String name, @Nullable String value) {
  static final byte SET = 0;
  static final byte DELETE = 1;
  static final byte APPEND = 2;
  static final byte SUBTRACT = 3;

  void requireWellFormed() throws Refusal {
    if (code < SET || code > SUBTRACT) {
      throw ResourceRef.invalid("Unknown operation " + code + " on " + printable(name) + ".");
    }
    if (value == null && code != DELETE) {
      throw ResourceRef.invalid("Null value not supported for " + printable(name) + ".");
    }
  }

  /**
   * Carries out a well-formed operation.
   *
   * @param setting the one that this operation names; null if there is none
   */
  void applyTo(Map<String, String> configs, @Nullable Setting<?> setting) throws ConfigException {
    switch (code) {
      case SET -> configs.put(name, requireNonNull(value));
      case DELETE -> configs.remove(name);
      default -> configs.put(name, changedList(configs.get(name), setting));
    }
  }

  private String changedList(@Nullable String current, @Nullable Setting<?> setting)
      throws ConfigException {
    if (setting == null || setting.type().kind() != ValueType.Kind.LIST) {
      String verb = code == APPEND ? "append to " : "subtract from ";
      throw new ConfigException(
          "Cannot " + verb + printable(name) + ": it is not a list of a topic, broker or group.");
    }
    // As in Kafka, an unset list starts from the built-in default, whatever it would inherit.
    Set<String> items =
        items(current != null ? current : requireNonNullElse(setting.defaultText(), ""));
    Set<String> given = items(requireNonNull(value));
    if (code == APPEND) {
      items.addAll(given);
    } else {
      items.removeAll(given);
    }
    return String.join(",", items);
  }

  private static Set<String> items(String list) {
    var items = new LinkedHashSet<String>();
    for (String item : list.split(",", -1)) {
      if (!item.isBlank()) {
        items.add(item.strip());
      }
    }
    return items;
  }
}
