package dev.freshet.server.api.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;

/** Creates the topics that a Metadata request names and the cluster lacks. */
final class AutoCreation {
  /** The connection serves nothing else meanwhile. */
  private static final long LONGEST_WAIT_MS = 3000;

  private AutoCreation() {}

  /** Gives the error to show for each name that could not be created. */
  static CompletableFuture<Map<String, Errors>> create(Controller controller, List<String> names) {
    return controller.orAfter(
        attempt(controller, names),
        LONGEST_WAIT_MS,
        () ->
            names.stream()
                .collect(Collectors.toMap(name -> name, name -> Errors.LEADER_NOT_AVAILABLE)));
  }

  private static CompletableFuture<Map<String, Errors>> attempt(
      Controller controller, List<String> names) {
    List<NewTopic> topics = new ArrayList<>();
    CompletableFuture<Map<String, Errors>> errors = completedFuture(new HashMap<>());
    for (String name : names) {
      if (TopicNames.isInternal(name)) {
        errors =
            errors.thenCombine(
                controller.ensureInternalTopic(name), (all, outcome) -> note(all, name, outcome));
      } else {
        topics.add(NewTopic.withDefaults(name));
      }
    }
    return errors.thenCombine(
        controller.createTopics(topics, false),
        (all, outcomes) -> {
          for (int i = 0; i < topics.size(); i++) {
            note(all, topics.get(i).name(), outcomes.get(i));
          }
          return all;
        });
  }

  private static Map<String, Errors> note(
      Map<String, Errors> errors, String name, Outcome<?> outcome) {
    if (outcome.error() == Errors.KAFKA_STORAGE_ERROR
        || outcome.error() == Errors.REQUEST_TIMED_OUT) {
      errors.put(name, Errors.LEADER_NOT_AVAILABLE); // Every client asks again after this one.
    } else if (!outcome.succeeded() && outcome.error() != Errors.TOPIC_ALREADY_EXISTS) {
      errors.put(name, outcome.error());
    }
    return errors;
  }
}
