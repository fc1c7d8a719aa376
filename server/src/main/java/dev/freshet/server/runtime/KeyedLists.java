package dev.freshet.server.runtime;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Message;
import org.jspecify.annotations.Nullable;

/**
 * Fills the lists that the generated message classes keep as hash tables. Adding to one takes cubic
 * time if names are equal or share a hash, and a request chooses the names in its answer.
 */
public final class KeyedLists {
  /** So few cost little, whatever their names. */
  private static final int FEW = 16;

  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  private KeyedLists() {}

  /**
   * Adds entries in order, in linear time. Each goes in under a stand-in, and has its name back
   * once all are in, so afterwards the list can be iterated and sent, but not searched or added to.
   */
  public static <E> void fill(
      Collection<E> keyed,
      List<E> entries,
      Function<E, @Nullable String> getName,
      BiConsumer<E, @Nullable String> setName) {
    fill(keyed, entries, getName, setName, number -> Long.toHexString(number * SCATTER));
  }

  /** As {@link #fill}, for entries that are keyed by a number. */
  public static <E> void fillNumbered(
      Collection<E> keyed,
      List<E> entries,
      Function<E, Integer> getNumber,
      BiConsumer<E, Integer> setNumber) {
    fill(keyed, entries, getNumber, setNumber, number -> (int) (number * SCATTER));
  }

  /** As {@link #fill}, for entries that are keyed by a topic id. */
  public static <E> void fillById(
      Collection<E> keyed, List<E> entries, Function<E, Uuid> getId, BiConsumer<E, Uuid> setId) {
    fill(keyed, entries, getId, setId, number -> new Uuid(0, number * SCATTER));
  }

  /** Adds entries to a list that may have been filled before. */
  public static <E extends Message> void append(
      Collection<E> keyed,
      List<E> entries,
      Function<E, @Nullable String> getName,
      BiConsumer<E, @Nullable String> setName) {
    if (!entries.isEmpty()) {
      List<E> all = takeOut(keyed, entry -> true);
      all.addAll(entries);
      fill(keyed, all, getName, setName);
    }
  }

  /** Removes the entries that are not wanted from a list that may have been filled before. */
  public static <E extends Message> void retain(
      Collection<E> keyed,
      Predicate<E> wanted,
      Function<E, @Nullable String> getName,
      BiConsumer<E, @Nullable String> setName) {
    if (!keyed.stream().allMatch(wanted)) {
      fill(keyed, takeOut(keyed, wanted), getName, setName);
    }
  }

  /** Empties a list and gives copies, since an entry that has been in one can join no other. */
  @SuppressWarnings("unchecked") // A duplicate is of its original's class.
  private static <E extends Message> List<E> takeOut(Collection<E> keyed, Predicate<E> wanted) {
    List<E> copies = new ArrayList<>();
    for (E entry : keyed) {
      if (wanted.test(entry)) {
        copies.add((E) entry.duplicate());
      }
    }
    keyed.clear();
    return copies;
  }

  private static <E, K extends @Nullable Object> void fill(
      Collection<E> keyed,
      List<E> entries,
      Function<E, K> getKey,
      BiConsumer<E, K> setKey,
      IntFunction<K> standIn) {
    if (entries.size() <= FEW) {
      keyed.addAll(entries);
      return;
    }
    List<K> keys = new ArrayList<>(entries.size());
    for (E entry : entries) {
      keys.add(getKey.apply(entry));
      setKey.accept(entry, standIn.apply(keys.size()));
      keyed.add(entry);
    }
    for (int index = 0; index < entries.size(); index++) {
      setKey.accept(entries.get(index), keys.get(index));
    }
  }
}
