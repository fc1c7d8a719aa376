package dev.freshet.server.group.consumer;

import dev.freshet.server.config.ConsumerGroupTiming;
import dev.freshet.server.group.assignor.AssignableTopic;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The metadata at one moment. Immutable: a change brings a new view, which is how it is noticed.
 */
public interface ClusterView {
  @Nullable AssignableTopic topic(String name);

  @Nullable String nameOf(Uuid topicId);

  List<String> topicNames();

  ConsumerGroupTiming timingOf(String groupId);
}
