package dev.freshet.server;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.InitialTopic;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.StartupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topics of {@code freshet.initial.topics}, before a client could auto-create them. */
final class InitialTopics {
  private static final Logger LOG = LoggerFactory.getLogger(InitialTopics.class);

  /** How long a node of a cluster waits for enough brokers to hold the replicas. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Duration PAUSE = Duration.ofMillis(200);

  private final List<NewTopic> wanted = new ArrayList<>();
  private final boolean othersMayCome;

  InitialTopics(BrokerConfig config) throws StartupException {
    othersMayCome = config.cluster().isClustered();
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

  /** A topic that exists is left as it is, whatever its shape. */
  void create(Controller controller) throws StartupException {
    long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
    List<NewTopic> missing = wanted;
    for (int round = 0; !missing.isEmpty(); round++) {
      if (round == 1) {
        LOG.info("Waiting for more brokers, to create the topic {}", missing.get(0).name());
      }
      if (round > 0) {
        LockSupport.parkNanos(PAUSE.toNanos());
      }
      missing =
          attempt(controller, missing, othersMayCome && System.nanoTime() - deadlineNanos < 0);
    }
  }

  /** Returns the topics that are worth another attempt. */
  private static List<NewTopic> attempt(
      Controller controller, List<NewTopic> topics, boolean mayWait) throws StartupException {
    List<Outcome<TopicImage>> outcomes;
    try {
      outcomes = controller.createTopics(topics, false).join();
    } catch (CompletionException e) {
      if (mayWait) {
        return topics;
      }
      throw new StartupException("Cannot create the initial topics: " + e.getCause() + ".", e);
    }
    List<NewTopic> missing = new ArrayList<>();
    for (int i = 0; i < topics.size(); i++) {
      Errors error = outcomes.get(i).error();
      if (mayWait && error == Errors.INVALID_REPLICATION_FACTOR) {
        missing.add(topics.get(i));
      } else if (error != Errors.NONE && error != Errors.TOPIC_ALREADY_EXISTS) {
        throw new StartupException(
            "Cannot create the topic "
                + topics.get(i).name()
                + " of freshet.initial.topics (KAFKA_CREATE_TOPICS): "
                + outcomes.get(i).message());
      }
    }
    return missing;
  }
}
