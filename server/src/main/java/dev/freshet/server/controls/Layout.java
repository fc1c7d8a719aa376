package dev.freshet.server.controls;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.metadata.MetadataImage;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/**
 * How the requests of one API come apart by topic and partition, and their answers go together.
 *
 * @param join adds the second answer's topics and partitions to the first; null if the handler asks
 *     {@link dev.freshet.server.api.Call#faultAt}, so that requests need not come apart
 */
record Layout<Q, A>(
    Class<Q> requestType,
    Class<A> answerType,
    List<Listing<Q, ?, ?>> listings,
    @Nullable BiConsumer<A, A> join) {

  boolean hasPartitions() {
    return listings.get(0).partitions() != null;
  }

  boolean anyMatch(ApiMessage request, MetadataImage image, BiPredicate<String, Integer> test) {
    return listings.stream()
        .anyMatch(each -> each.anyMatch(requestType.cast(request), image, test));
  }

  void remove(ApiMessage request, MetadataImage image, BiPredicate<String, Integer> test) {
    listings.forEach(each -> each.remove(requestType.cast(request), image, test));
  }

  ApiMessage joined(ApiMessage answer, ApiMessage more) {
    requireNonNull(join).accept(answerType.cast(answer), answerType.cast(more));
    return answer;
  }
}
