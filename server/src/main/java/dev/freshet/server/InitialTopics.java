package dev.freshet.server;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.InitialTopic;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.StartWait;
import dev.freshet.server.runtime.StartupException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.protocol.Errors;

/**
 * Creates the topics of {@code freshet.initial.topics}, before the broker says that it is ready. A
 * topic that exists is left as it is, whatever its shape.
 */
final class InitialTopics {
  private final List<NewTopic> wanted = new ArrayList<>();

  InitialTopics(BrokerConfig config) throws StartupException {
    try {
      for (InitialTopic each : InitialTopic.allOf(config)) {
        wanted.add(
            new NewTopic(
                each.name(),
                each.partitions(),
                each.replicationFactor(),
                List.of(),
                each.configs()));
      }
    } catch (ConfigException e) {
      throw new StartupException(String.valueOf(e.getMessage()), e);
    }
  }

  List<NewTopic> all() {
    return List.copyOf(wanted);
  }

  void create(Controller controller) throws StartupException {
    for (NewTopic topic : missing(controller)) {
      try {
        requireCreated(topic, controller.createTopics(List.of(topic), false).join().get(0));
      } catch (CompletionException e) {
        throw refusal(topic, e.getCause() + ".");
      }
    }
  }

  /** In a cluster, the brokers for a topic's replicas may be yet to come. */
  void create(Controller controller, StartWait wait) throws StartupException {
    for (NewTopic topic : missing(controller)) {
      String what = "enough brokers to create the topic " + topic.name();
      while (true) {
        var attempt = controller.createTopics(List.of(topic), false).exceptionally(e -> List.of());
        List<Outcome<TopicImage>> outcome = wait.until(attempt, what);
        if (!outcome.isEmpty() && !isPassing(outcome.get(0).error())) {
          requireCreated(topic, outcome.get(0));
          break;
        }
        wait.briefly(new CompletableFuture<>(), what);
      }
    }
  }

  private List<NewTopic> missing(Controller controller) {
    List<NewTopic> missing = new ArrayList<>();
    for (NewTopic topic : wanted) {
      if (controller.image().topic(topic.name()) == null) {
        missing.add(topic);
      }
    }
    return missing;
  }

  private static boolean isPassing(Errors error) {
    return error == Errors.INVALID_REPLICATION_FACTOR
        || error == Errors.REQUEST_TIMED_OUT
        || error == Errors.NOT_CONTROLLER;
  }

  private static void requireCreated(NewTopic topic, Outcome<TopicImage> outcome)
      throws StartupException {
    if (!outcome.succeeded() && outcome.error() != Errors.TOPIC_ALREADY_EXISTS) {
      throw refusal(topic, String.valueOf(outcome.message()));
    }
  }

  private static StartupException refusal(NewTopic topic, String reason) {
    return new StartupException(
        "Cannot create the topic "
            + topic.name()
            + " of freshet.initial.topics (KAFKA_CREATE_TOPICS): "
            + reason);
  }
}
