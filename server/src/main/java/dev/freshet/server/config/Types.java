package dev.freshet.server.config;

import dev.freshet.server.config.ValueType.Kind;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The value types of the tables. They are classes, not lambdas, which load slower at start. */
final class Types {
  static final ValueType<Boolean> FLAG = new Flag();
  static final ValueType<String> TEXT = new Text(Kind.STRING, List.of());
  static final ValueType<String> CLASS = new Text(Kind.CLASS, List.of());

  /** Text that no log line, error or description shows. */
  static final ValueType<String> SECRET = new Text(Kind.PASSWORD, List.of());

  static final ValueType<List<String>> LIST = listOf(TEXT);

  private Types() {}

  static ValueType<Integer> ints(int min) {
    return ints(min, Integer.MAX_VALUE);
  }

  static ValueType<Integer> ints(int min, int max) {
    return new Ints(Kind.INT, new Longs(min, max));
  }

  static ValueType<Integer> shorts(int min) {
    return new Ints(Kind.SHORT, new Longs(min, Short.MAX_VALUE));
  }

  /** A number in a range, or -1 for a choice that is left to someone else. */
  static ValueType<Integer> intsOrMinusOne(int min, int max) {
    ValueType<Integer> range = ints(min, max);
    return new ValueType<>(Kind.INT) {
      @Override
      public String expected() {
        return range.expected() + ", or -1";
      }

      @Override
      @Nullable Integer read(String text) {
        return text.equals("-1") ? Integer.valueOf(-1) : range.read(text);
      }
    };
  }

  static ValueType<Long> longs(long min) {
    return new Longs(min, Long.MAX_VALUE);
  }

  static ValueType<Double> doubles(int min, double max) {
    return new Doubles(min, max);
  }

  static ValueType<String> oneOf(String... choices) {
    return new Text(Kind.STRING, List.of(choices));
  }

  static ValueType<List<String>> listOf(ValueType<String> item) {
    return new Items(item);
  }

  private static final class Flag extends ValueType<Boolean> {
    Flag() {
      super(Kind.BOOLEAN);
    }

    @Override
    public String expected() {
      return "true or false";
    }

    @Override
    @Nullable Boolean read(String text) {
      boolean value = text.equalsIgnoreCase("true");
      return (value || text.equalsIgnoreCase("false")) ? value : null;
    }
  }

  private static final class Longs extends ValueType<Long> {
    private final long min;
    private final long max;

    Longs(long min, long max) {
      super(Kind.LONG);
      this.min = min;
      this.max = max;
    }

    @Override
    public String expected() {
      if (max != Long.MAX_VALUE) {
        return "a whole number from " + min + " to " + max;
      }
      return min == Long.MIN_VALUE ? "a whole number" : "a whole number of at least " + min;
    }

    @Override
    @Nullable Long read(String text) {
      try {
        long value = Long.parseLong(text);
        return value >= min && value <= max ? value : null;
      } catch (NumberFormatException e) {
        return null;
      }
    }
  }

  private static final class Ints extends ValueType<Integer> {
    private final Longs range;

    Ints(Kind kind, Longs range) {
      super(kind);
      this.range = range;
    }

    @Override
    public String expected() {
      return range.expected();
    }

    @Override
    @Nullable Integer read(String text) {
      Long value = range.read(text);
      return value == null ? null : value.intValue();
    }
  }

  private static final class Doubles extends ValueType<Double> {
    private final int min;
    private final double max;

    Doubles(int min, double max) {
      super(Kind.DOUBLE);
      this.min = min;
      this.max = max;
    }

    @Override
    public String expected() {
      return max == Double.MAX_VALUE
          ? "a number of at least " + min
          : "a number from " + min + " to " + (long) max;
    }

    @Override
    @Nullable Double read(String text) {
      try {
        double value = Double.parseDouble(text);
        return value >= min && value <= max ? value : null;
      } catch (NumberFormatException e) {
        return null;
      }
    }
  }

  private static final class Text extends ValueType<String> {
    private final List<String> choices;

    Text(Kind kind, List<String> choices) {
      super(kind);
      this.choices = choices;
    }

    @Override
    public String expected() {
      return choices.isEmpty() ? "text" : "one of " + String.join(", ", choices);
    }

    @Override
    @Nullable String read(String text) {
      return choices.isEmpty() || choices.contains(text) ? text : null;
    }
  }

  /** Items between commas. A repeated item counts once, as in Kafka. */
  private static final class Items extends ValueType<List<String>> {
    private final ValueType<String> item;

    Items(ValueType<String> item) {
      super(Kind.LIST);
      this.item = item;
    }

    @Override
    public String expected() {
      return item == TEXT
          ? "a comma-separated list with no empty item"
          : "a comma-separated list, each item " + item.expected();
    }

    @Override
    @Nullable List<String> read(String text) {
      if (text.isEmpty()) {
        return List.of();
      }
      var items = new LinkedHashSet<String>();
      for (String part : text.split(",", -1)) {
        String value = part.isBlank() ? null : item.read(part.strip());
        if (value == null) {
          return null;
        }
        items.add(value);
      }
      return List.copyOf(items);
    }
  }
}
