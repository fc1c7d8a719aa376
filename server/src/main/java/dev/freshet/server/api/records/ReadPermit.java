package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.READ;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.security.acl.Access;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;

/** Which topics a consumer may read. It follows the ACLs, also while a Fetch waits. */
record ReadPermit(Access access, Supplier<MetadataImage> image) {
  Errors check(FetchKey key, boolean byId) {
    String name = key.topic();
    if (byId) {
      TopicImage topic = image.get().topic(key.topicId());
      if (topic == null) {
        return Errors.UNKNOWN_TOPIC_ID;
      }
      name = topic.name();
    }
    return access.attempts(READ, TOPIC, name) ? Errors.NONE : Errors.TOPIC_AUTHORIZATION_FAILED;
  }
}
