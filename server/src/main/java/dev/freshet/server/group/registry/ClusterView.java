package dev.freshet.server.group.registry;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.GroupTiming;
import dev.freshet.server.config.TimingSettings;
import dev.freshet.server.group.assignor.AssignableTopic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The metadata at one moment. Immutable: a change brings a new view, which is how it is noticed.
 */
public interface ClusterView {
  @Nullable AssignableTopic topic(String name);

  @Nullable String nameOf(Uuid topicId);

  List<String> topicNames();

  /** The broker's settings, with those changed at run time. */
  BrokerConfig brokerConfig();

  /** The configs that were set on a group. */
  Map<String, String> configsOf(String groupId);

  default GroupTiming timingOf(String groupId, TimingSettings kind) {
    return kind.inForce(brokerConfig(), configsOf(groupId));
  }
}
