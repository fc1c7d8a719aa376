package dev.freshet.server.controls;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.Collection;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Where a request lists topics, and in them partitions.
 *
 * @param topics gives the request's own list, which is null if it asks for all
 * @param name empty or null where the topic is given by its id
 * @param partitions null if the request is about whole topics
 */
record Listing<Q, T, P>(
    Function<Q, @Nullable Collection<T>> topics,
    Function<T, @Nullable String> name,
    Function<T, Uuid> id,
    @Nullable Function<T, Collection<P>> partitions,
    ToIntFunction<P> index) {

  /** Stands for the partition where a request names none. */
  private static final int WHOLE_TOPIC = -1;

  static <Q, T> Listing<Q, T, Object> ofTopics(
      Function<Q, @Nullable Collection<T>> topics,
      Function<T, @Nullable String> name,
      Function<T, Uuid> id) {
    return new Listing<>(topics, name, id, null, partition -> WHOLE_TOPIC);
  }

  /** Whether the request lists a topic and partition that pass a test. */
  boolean anyMatch(Q request, MetadataImage image, BiPredicate<String, Integer> test) {
    for (T topic : listedIn(request)) {
      String named = nameOf(topic, image);
      if (partitions == null
          ? test.test(named, WHOLE_TOPIC)
          : partitions.apply(topic).stream()
              .anyMatch(each -> test.test(named, index.applyAsInt(each)))) {
        return true;
      }
    }
    return false;
  }

  /** Takes out of the request whatever passes a test. */
  void remove(Q request, MetadataImage image, BiPredicate<String, Integer> test) {
    Collection<T> listed = listedIn(request);
    if (listed.isEmpty()) {
      return;
    }
    listed.removeIf(
        topic -> {
          String named = nameOf(topic, image);
          if (partitions == null) {
            return test.test(named, WHOLE_TOPIC);
          }
          Collection<P> own = partitions.apply(topic);
          own.removeIf(each -> test.test(named, index.applyAsInt(each)));
          return own.isEmpty();
        });
  }

  private Collection<T> listedIn(Q request) {
    Collection<T> listed = topics.apply(request);
    return listed == null ? List.of() : listed;
  }

  private String nameOf(T topic, MetadataImage image) {
    String given = name.apply(topic);
    if (given != null && !given.isEmpty()) {
      return given;
    }
    TopicImage found = image.topic(id.apply(topic));
    return found == null ? "" : found.name();
  }
}
