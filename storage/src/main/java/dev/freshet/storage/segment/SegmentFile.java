package dev.freshet.storage.segment;

import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeSet;

/** The kinds of file that are named by an offset in 20 digits. */
public enum SegmentFile {
  LOG(".log"),
  OFFSET_INDEX(".index"),
  TIME_INDEX(".timeindex"),
  ABORT_INDEX(".txnindex"),
  PRODUCER_SNAPSHOT(".snapshot");

  private static final int DIGITS = 20;

  private final String suffix;

  SegmentFile(String suffix) {
    this.suffix = suffix;
  }

  public Path in(Path directory, long offset) {
    return directory.resolve(nameFor(offset));
  }

  public String nameFor(long offset) {
    return digits(offset) + suffix;
  }

  /** The offsets of the files of this kind among the names of a directory, in order. */
  public NavigableSet<Long> offsetsIn(List<String> names) {
    NavigableSet<Long> offsets = new TreeSet<>();
    for (String name : names) {
      if (name.length() == DIGITS + suffix.length() && name.endsWith(suffix)) {
        offsetOf(name).ifPresent(offsets::add);
      }
    }
    return offsets;
  }

  public static String digits(long offset) {
    String plain = Long.toString(offset);
    return "0".repeat(DIGITS - plain.length()) + plain;
  }

  /** The offset with which a name starts, if it does. */
  public static OptionalLong offsetOf(String name) {
    try {
      return OptionalLong.of(Long.parseLong(name, 0, DIGITS, 10));
    } catch (NumberFormatException | IndexOutOfBoundsException notOurs) {
      return OptionalLong.empty();
    }
  }
}
