package dev.freshet.server.share.deadletter;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ShareDeliverySettings;
import dev.freshet.server.config.TopicConfig;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.share.DeadLetter;
import dev.freshet.server.share.DeadLetters;
import dev.freshet.server.share.DeliveryRules;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.storage.batch.RecordBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.LoggerFactory;

/**
 * Sends dead letters to the topic that their group names. Letters wait for a topic that is only out
 * of reach. If it cannot take them at all they are dropped with a warning, so that a wrong name
 * does not stop the group. Safe for any thread.
 */
public final class DeadLetterTopics implements DeadLetters {
  private static final int LATER = 0;

  private final Controller controller;
  private final Courier courier;
  private final PartitionTools tools;
  private final Executor ioPool;
  private final RareLog warnings;

  public DeadLetterTopics(
      Controller controller, Courier courier, PartitionTools tools, Executor ioPool) {
    this.controller = controller;
    this.courier = courier;
    this.tools = tools;
    this.ioPool = ioPool;
    warnings = new RareLog(LoggerFactory.getLogger(DeadLetterTopics.class), tools.clock());
  }

  @Override
  public CompletableFuture<Integer> send(
      SharePartitionKey key, Partition source, List<DeadLetter> letters) {
    var job = new Job(key, source, letters);
    return completedFuture(job)
        .thenComposeAsync(Job::start, ioPool)
        .exceptionally(failure -> job.postpone(failure.toString()));
  }

  private final class Job {
    private final SharePartitionKey key;
    private final Partition source;
    private final List<DeadLetter> letters;
    private final MetadataImage image = controller.image();
    private final DeliveryRules rules;
    private final String name;

    Job(SharePartitionKey key, Partition source, List<DeadLetter> letters) {
      this.key = key;
      this.source = source;
      this.letters = letters;
      rules = DeliveryRules.of(image, key.groupId());
      name = rules.deadLetterTopic();
    }

    CompletableFuture<Integer> start() {
      BrokerConfig broker = image.brokerConfig();
      TopicImage from = image.topic(key.topicId());
      TopicImage topic = image.topic(name);
      if (from == null || name.isEmpty()) {
        return completedFuture(letters.size());
      }
      if (!name.startsWith(broker.get(ShareDeliverySettings.DEAD_LETTER_PREFIX))) {
        return drop("its name must begin with " + ShareDeliverySettings.DEAD_LETTER_PREFIX);
      }
      if (topic == null) {
        return broker.get(ShareDeliverySettings.CREATE_DEAD_LETTER_TOPICS)
            ? create()
            : drop("it does not exist");
      }
      TopicConfig config = broker.topicConfig(topic.configs());
      if (!config.get(TopicSettings.TAKES_DEAD_LETTERS)) {
        return drop("it needs " + TopicSettings.TAKES_DEAD_LETTERS + "=true");
      }
      RecordBatch batch = pack(from.name(), config.get(TopicSettings.MAX_MESSAGE_BYTES));
      int count = batch.recordCount();
      return courier
          .write(topic, key.partition() % topic.partitions().size(), batch)
          .thenApply(error -> outcomeOf(error, count));
    }

    private RecordBatch pack(String sourceTopic, int maxBytes) {
      long producersNowMs = tools.clock().wallMs() - tools.clock().aheadMs();
      var batch = new LetterBatch(key, sourceTopic, letters, maxBytes, producersNowMs);
      try {
        if (rules.copiesDeadLetters()) {
          batch.copyFrom(source.reader(), tools.decompressors());
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return batch.build();
    }

    private CompletableFuture<Integer> create() {
      var configs = Map.of(TopicSettings.TAKES_DEAD_LETTERS.name(), "true");
      var topic = new NewTopic(name, NewTopic.DEFAULT, NewTopic.DEFAULT, List.of(), configs);
      return controller
          .createTopics(List.of(topic), false)
          .thenCompose(
              outcomes -> {
                Outcome<TopicImage> outcome = outcomes.get(0);
                if (controller.image().topic(name) != null) {
                  return send(key, source, letters);
                }
                String reason = "it cannot be created: " + outcome.message();
                return outcome.error() == Errors.INVALID_TOPIC_EXCEPTION
                    ? drop(reason)
                    : completedFuture(postpone(reason));
              });
    }

    private int outcomeOf(Errors error, int count) {
      return switch (error) {
        case NONE -> count;
        case INVALID_RECORD, INVALID_TIMESTAMP, MESSAGE_TOO_LARGE, RECORD_LIST_TOO_LARGE -> {
          warn("are dropped", "it refuses them with " + error);
          yield count;
        }
        default -> postpone(error.name());
      };
    }

    private CompletableFuture<Integer> drop(String reason) {
      warn("are dropped", reason);
      return completedFuture(letters.size());
    }

    int postpone(String reason) {
      warn("must wait", reason);
      return LATER;
    }

    private void warn(String fate, String reason) {
      warnings.warn(
          "Dead letters of group %s, from offset %d of %s to topic %s, %s: %s"
              .formatted(
                  key.groupId(),
                  letters.get(0).offset(),
                  source.log().id().name(),
                  name,
                  fate,
                  reason));
    }
  }
}
