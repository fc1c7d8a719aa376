package dev.freshet.server.console;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import java.util.List;

/**
 * The cluster as one caller may see it. Each fact needs the ACL that Kafka's API for it needs.
 *
 * @param image can be newer than the snapshot
 */
record Sight(Access access, MetadataImage image, Snapshot snapshot, History history) {
  boolean seesTopic(String name) {
    return access.may(Operation.DESCRIBE, ResourceType.TOPIC, name);
  }

  /** Sizes, disks and addresses, as for DescribeLogDirs. */
  boolean seesCluster() {
    return access.may(Operation.DESCRIBE, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME);
  }

  List<TopicImage> topics() {
    return image.topics().stream().filter(topic -> seesTopic(topic.name())).toList();
  }

  List<GroupState> groups() {
    return snapshot.groups().values().stream()
        .filter(group -> access.may(Operation.DESCRIBE, ResourceType.GROUP, group.id()))
        .toList();
  }
}
