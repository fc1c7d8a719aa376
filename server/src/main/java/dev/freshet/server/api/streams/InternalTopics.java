package dev.freshet.server.api.streams;

import static dev.freshet.server.security.acl.Operation.CREATE;
import static dev.freshet.server.security.acl.ResourceType.CLUSTER;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;

import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.streams.Status;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.ResourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** Creates a topology's internal topics on behalf of a member, and with its rights. */
final class InternalTopics {
  /** A member's next heartbeat brings the rest. */
  private static final int MAX_AT_ONCE = 1000;

  /** A heartbeat's answer waits no longer for a controller that cannot decide. */
  private static final int PATIENCE_MS = 2000;

  private final Controller controller;
  private final Clock clock;

  InternalTopics(Controller controller, Clock clock) {
    this.controller = controller;
    this.clock = clock;
  }

  /**
   * Gives what went wrong, or the empty text. As on Kafka, it creates none unless it may create
   * all.
   */
  CompletableFuture<String> create(List<InternalTopic> topics, Access access) {
    if (!access.may(CREATE, CLUSTER, ResourceType.CLUSTER_NAME)) {
      List<String> denied =
          topics.stream()
              .map(InternalTopic::name)
              .filter(name -> !access.may(CREATE, TOPIC, name))
              .toList();
      // Asks once more, for a line in the log.
      if (!denied.isEmpty() && !access.attempts(CREATE, TOPIC, denied.get(0))) {
        return CompletableFuture.completedFuture(
            "This member needs the CREATE right on " + Status.list(denied) + ".");
      }
    }
    List<NewTopic> wanted =
        topics.stream()
            .limit(MAX_AT_ONCE)
            .map(
                topic ->
                    new NewTopic(
                        topic.name(),
                        topic.partitions(),
                        topic.replicationFactor() == 0
                            ? NewTopic.DEFAULT
                            : topic.replicationFactor(),
                        List.of(),
                        topic.configs()))
            .toList();
    CompletableFuture<String> result =
        controller.createTopics(wanted, false).thenApply(outcomes -> failures(wanted, outcomes));
    Clock.Timer timer =
        clock.schedule(PATIENCE_MS, () -> result.complete("Their creation is under way."));
    return result.whenComplete((text, thrown) -> timer.cancel());
  }

  private static String failures(List<NewTopic> wanted, List<Outcome<TopicImage>> outcomes) {
    List<String> failures = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      Outcome<TopicImage> outcome = outcomes.get(i);
      if (!outcome.succeeded() && outcome.error() != Errors.TOPIC_ALREADY_EXISTS) {
        // The name is valid, so it collides with another. The controller's message would name that.
        String reason =
            outcome.error() == Errors.INVALID_TOPIC_EXCEPTION
                ? "Another topic's name differs only in '.' and '_'."
                : outcome.message();
        failures.add(wanted.get(i).name() + " (" + reason + ")");
      }
    }
    return failures.isEmpty() ? "" : "Could not make " + Status.list(failures) + ".";
  }
}
