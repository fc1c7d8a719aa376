package dev.freshet.server.api;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.CLUSTER;
import static dev.freshet.server.security.acl.ResourceType.GROUP;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;
import static dev.freshet.server.security.acl.ResourceType.TRANSACTIONAL_ID;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** The sender of one request, as a {@link Guard} sees it. Each check logs a denial. */
public record Caller(Call call, Access access, MetadataImage image) {
  /** The value of an authorized-operations field that was not asked for. */
  private static final int NOT_ASKED = Integer.MIN_VALUE;

  public short version() {
    return call.version();
  }

  public Errors checkCluster(Operation operation) {
    return access.attempts(operation, CLUSTER, ResourceType.CLUSTER_NAME)
        ? Errors.NONE
        : Errors.CLUSTER_AUTHORIZATION_FAILED;
  }

  public Errors checkGroup(Operation operation, String groupId) {
    return access.attempts(operation, GROUP, groupId)
        ? Errors.NONE
        : Errors.GROUP_AUTHORIZATION_FAILED;
  }

  public Errors checkTransaction(Operation operation, String transactionalId) {
    return access.attempts(operation, TRANSACTIONAL_ID, transactionalId)
        ? Errors.NONE
        : Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
  }

  public Errors checkTopic(Operation operation, String name) {
    return access.attempts(operation, TOPIC, name)
        ? Errors.NONE
        : Errors.TOPIC_AUTHORIZATION_FAILED;
  }

  /**
   * An unknown id is refused here, since the handler could find a topic that has just been made.
   */
  public Errors checkTopic(Operation operation, Uuid id) {
    TopicImage topic = image.topic(id);
    return topic == null ? Errors.UNKNOWN_TOPIC_ID : checkTopic(operation, topic.name());
  }

  /** Asks without logging, where another permission can make up for this one. */
  public boolean mayOnCluster(Operation operation) {
    return access.may(operation, CLUSTER, ResourceType.CLUSTER_NAME);
  }

  /** Whether an answer may mention a topic. */
  public boolean sees(String topic) {
    return access.may(DESCRIBE, TOPIC, topic);
  }

  /** What belongs in an authorized-operations field, given what the handler put there. */
  public int operationsOn(ResourceType type, String name, int unguarded) {
    if (unguarded == NOT_ASKED) {
      return NOT_ASKED;
    }
    return type == CLUSTER && !mayOnCluster(DESCRIBE) ? 0 : access.operationsOn(type, name);
  }

  /**
   * Changes an answer once it is there, on the event loop rather than on a coordinator's thread.
   */
  public <A> CompletableFuture<A> amend(CompletableFuture<A> answer, Consumer<A> change) {
    Function<A, A> changed =
        value -> {
          change.accept(value);
          return value;
        };
    return answer.isDone()
        ? answer.thenApply(changed)
        : answer.thenApplyAsync(changed, call.loop());
  }
}
