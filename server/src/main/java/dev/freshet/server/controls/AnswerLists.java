package dev.freshet.server.controls;

import static dev.freshet.server.api.ItemGuard.joined;
import static org.apache.kafka.common.Uuid.ZERO_UUID;

import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Message;
import org.jspecify.annotations.Nullable;

/** Joins the lists of topics in two answers to one request. */
final class AnswerLists {
  private AnswerLists() {}

  /** Both lists as one, with the partitions of each topic together. */
  static <T, P> List<T> merged(
      List<T> topics,
      List<T> more,
      Function<T, Object> key,
      Function<T, List<P>> getPartitions,
      BiConsumer<T, List<P>> setPartitions) {
    return joined(
        topics,
        absorb(
            topics,
            more,
            key,
            (topic, extra) ->
                setPartitions.accept(
                    topic, joined(getPartitions.apply(topic), getPartitions.apply(extra)))));
  }

  /**
   * Merges entries into those of the same topic, since some clients keep only a topic's last entry,
   * and returns the ones that have no such partner.
   */
  static <T> List<T> absorb(
      Collection<T> topics, Collection<T> more, Function<T, Object> key, BiConsumer<T, T> merge) {
    Map<Object, T> byKey = new HashMap<>();
    topics.forEach(topic -> byKey.put(key.apply(topic), topic));
    List<T> rest = new ArrayList<>();
    for (T extra : more) {
      T partner = byKey.get(key.apply(extra));
      if (partner == null) {
        rest.add(extra);
      } else {
        merge.accept(partner, extra);
      }
    }
    return rest;
  }

  static Object key(String name, Uuid id) {
    return id.equals(ZERO_UUID) ? name : id;
  }

  static <T extends Message> void appendKeyed(
      Collection<T> keyed,
      Collection<T> more,
      Function<T, @Nullable String> getName,
      BiConsumer<T, @Nullable String> setName) {
    KeyedLists.append(keyed, copies(more), getName, setName);
  }

  /** An entry can be in only one keyed list. */
  @SuppressWarnings("unchecked") // A message duplicates as its own class.
  static <T extends Message> List<T> copies(Collection<T> entries) {
    return entries.stream().map(entry -> (T) entry.duplicate()).toList();
  }
}
