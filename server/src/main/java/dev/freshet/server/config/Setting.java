package dev.freshet.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row of a table of settings. Immutable, and compared by identity. */
public final class Setting<T> {
  enum Trait {
    /** A broker setting that is read at each use, and so can change while the broker runs. */
    DYNAMIC,
    /** It can change while the broker runs, under the prefix of a listener. */
    DYNAMIC_PER_LISTENER,
    /** Described to clients only when it is set. */
    HIDDEN,
    /** Freshet can honour no value but the default. */
    DEFAULT_ONLY
  }

  /**
   * A broker setting that gives a topic setting its default.
   *
   * @param factor how many of the topic setting's units make one of the broker setting's
   */
  public record Synonym(Setting<?> setting, long factor) {}

  /** The longest string of the wire protocol. A longer value could never be described. */
  private static final int MAX_VALUE_BYTES = Short.MAX_VALUE;

  private final String name;
  private final ValueType<T> type;
  private final T defaultValue;
  private final String documentation;
  private final Set<Trait> traits;
  private final List<Synonym> synonyms;

  Setting(
      String name,
      ValueType<T> type,
      T defaultValue,
      String documentation,
      List<Synonym> synonyms,
      Trait... traits) {
    this.name = name;
    this.type = type;
    this.defaultValue = Objects.requireNonNull(defaultValue);
    this.documentation = documentation;
    this.synonyms = synonyms;
    this.traits = Set.of(traits);
  }

  public String name() {
    return name;
  }

  public ValueType<T> type() {
    return type;
  }

  public T defaultValue() {
    return defaultValue;
  }

  /** The default as clients are told it; null if the setting is unset by default. */
  public @Nullable String defaultText() {
    return type.write(defaultValue);
  }

  public String documentation() {
    return documentation;
  }

  /** Whether this broker setting can be changed while the broker runs. */
  public boolean isDynamic() {
    return has(Trait.DYNAMIC);
  }

  /** The broker settings that this one falls back on, the strongest first. */
  public List<Synonym> synonyms() {
    return synonyms;
  }

  public boolean isSecret() {
    return type.kind() == ValueType.Kind.PASSWORD;
  }

  /** This setting under a key that has the prefix of a listener. */
  Setting<T> forListenerAs(String key) {
    Trait[] own = has(Trait.DYNAMIC_PER_LISTENER) ? new Trait[] {Trait.DYNAMIC} : new Trait[0];
    return new Setting<>(key, type, defaultValue, documentation, List.of(), own);
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  T parse(String text) throws ConfigException {
    if (!isSecret()
        && (text.length() > MAX_VALUE_BYTES || text.getBytes(UTF_8).length > MAX_VALUE_BYTES)) {
      throw ConfigException.invalid(name, text, "use at most " + MAX_VALUE_BYTES + " bytes");
    }
    T value = type.read(text.strip());
    if (value == null) {
      throw ConfigException.invalid(name, text, "use " + type.expected());
    }
    if (has(Trait.DEFAULT_ONLY) && !value.equals(defaultValue)) {
      throw ConfigException.unsupported(
          name, text, "Freshet lacks this feature. Remove the setting or use " + defaultText());
    }
    return value;
  }

  /** Like {@link #parse}, for text that was checked when it was stored; null if it is not valid. */
  @Nullable T parseStored(String text) {
    return type.read(text.strip());
  }

  @Override
  public String toString() {
    return name;
  }
}
