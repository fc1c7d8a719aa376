package dev.freshet.server.config;

import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The values that a setting takes, and how they are read from text and written back. */
public abstract class ValueType<T> {
  /** The type that clients are told, with Kafka's number for it. */
  public enum Kind {
    BOOLEAN(1),
    STRING(2),
    INT(3),
    SHORT(4),
    LONG(5),
    DOUBLE(6),
    LIST(7),
    CLASS(8),
    PASSWORD(9);

    private final byte id;

    Kind(int id) {
      this.id = (byte) id;
    }

    public byte id() {
      return id;
    }
  }

  private final Kind kind;

  ValueType(Kind kind) {
    this.kind = kind;
  }

  public final Kind kind() {
    return kind;
  }

  /** What is valid, in words that can follow "use". */
  public abstract String expected();

  /** Reads text that has no space around it; null if it is no valid value. */
  abstract @Nullable T read(String text);

  /** The value as Kafka prints it; null for an unset one. */
  @Nullable String write(T value) {
    return value instanceof List<?> list ? join(list) : value.toString();
  }

  /** The same type for a setting that may be unset, which empty text also means. */
  final ValueType<Optional<T>> orUnset() {
    ValueType<T> present = this;
    return new ValueType<>(kind) {
      @Override
      public String expected() {
        return present.expected();
      }

      @Override
      @SuppressWarnings("NullableOptional") // Empty is unset; null is invalid.
      @Nullable Optional<T> read(String text) {
        if (text.isEmpty()) {
          return Optional.empty();
        }
        T value = present.read(text);
        return value == null ? null : Optional.of(value);
      }

      @Override
      @Nullable String write(Optional<T> value) {
        return value.isPresent() ? present.write(value.get()) : null;
      }
    };
  }

  private static String join(List<?> items) {
    var text = new StringJoiner(",");
    for (Object item : items) {
      text.add(item.toString());
    }
    return text.toString();
  }
}
