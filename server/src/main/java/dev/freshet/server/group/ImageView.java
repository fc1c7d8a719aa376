package dev.freshet.server.group;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A metadata image as groups see it. */
final class ImageView implements ClusterView {
  private final MetadataImage image;

  ImageView(MetadataImage image) {
    this.image = image;
  }

  @Override
  public @Nullable AssignableTopic topic(String name) {
    TopicImage topic = image.topic(name);
    return topic == null ? null : new AssignableTopic(topic.id(), topic.partitions().size());
  }

  @Override
  public @Nullable String nameOf(Uuid topicId) {
    TopicImage topic = image.topic(topicId);
    return topic == null ? null : topic.name();
  }

  @Override
  public List<String> topicNames() {
    return image.topics().stream().map(TopicImage::name).toList();
  }

  @Override
  public BrokerConfig brokerConfig() {
    return image.brokerConfig();
  }

  @Override
  public Map<String, String> configsOf(String groupId) {
    return image.configs(ConfigResource.group(groupId));
  }
}
