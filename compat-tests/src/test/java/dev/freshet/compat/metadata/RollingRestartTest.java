package dev.freshet.compat.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Brokers restart one after another under stock clients, which must notice nothing. */
@Tag("heavy")
class RollingRestartTest {
  private static final int PARTITIONS = 6;
  private static final int RECORDS_PER_PHASE = 200;

  @RegisterExtension @AutoClose
  final ClusterProcess cluster =
      ClusterProcess.create(3)
          .set("min.insync.replicas", 2)
          .set("leader.imbalance.check.interval.seconds", 5);

  @AutoClose("shutdownNow")
  private final ExecutorService clients = Executors.newFixedThreadPool(2);

  private final AtomicInteger acknowledged = new AtomicInteger();
  private final AtomicLong longestSendMs = new AtomicLong();
  private volatile boolean restarting = true;

  @Test
  void aProducerAndAConsumerSeeNoErrorAndLeadershipReturns() throws Exception {
    Topic topic = cluster.start().createTopic(PARTITIONS, 3, Map.of());
    var producing = CompletableFuture.runAsync(() -> produce(topic), clients);
    var consuming = CompletableFuture.supplyAsync(() -> consume(topic, producing), clients);
    cluster.await(
        () ->
            assertThat(cluster.metadata(cluster.node(1)).topics().find("__consumer_offsets"))
                .isNotNull());

    for (BrokerProcess node : cluster.nodes()) {
      cluster.awaitInSync();
      awaitProgress(producing);
      node.stop();
      awaitProgress(producing);
      cluster.start();
    }
    cluster.await(
        () -> {
          for (int index = 0; index < PARTITIONS; index++) {
            MetadataResponsePartition partition = cluster.describe(topic.name(), index);
            assertThat(partition.leaderId()).isEqualTo(partition.replicaNodes().get(0));
          }
        });
    awaitProgress(producing);
    restarting = false;

    producing.get();
    assertThat(consuming.get())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, acknowledged.get()).boxed().toList());
    assertThat(cluster.nodes())
        .noneMatch(node -> node.log().contains("without the controller's word"));
    System.out.printf(
        "%d records; the longest send took %d ms%n", acknowledged.get(), longestSendMs.get());
  }

  private void awaitProgress(CompletableFuture<?> producing) {
    int wanted = acknowledged.get() + RECORDS_PER_PHASE;
    cluster.await(() -> assertThat(producing.isDone() || acknowledged.get() >= wanted).isTrue());
  }

  private void produce(Topic topic) {
    try (var producer = cluster.producer(Map.of())) {
      for (int i = 0; restarting; i++) {
        long startNanos = System.nanoTime();
        producer.send(new ProducerRecord<>(topic.name(), i % PARTITIONS, null, "" + i)).get();
        if (acknowledged.incrementAndGet() > RECORDS_PER_PHASE) {
          longestSendMs.accumulateAndGet((System.nanoTime() - startNanos) / 1_000_000, Math::max);
        }
      }
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }

  private List<Integer> consume(Topic topic, CompletableFuture<?> producing) {
    List<Integer> values = new ArrayList<>();
    var config =
        Map.of(
            "group.id",
            Names.unique("group"),
            "auto.offset.reset",
            "earliest",
            "enable.auto.commit",
            "false");
    try (var consumer = cluster.consumer(config)) {
      consumer.subscribe(List.of(topic.name()));
      while (!producing.isDone() || values.size() < acknowledged.get()) {
        consumer
            .poll(Duration.ofMillis(100))
            .forEach(record -> values.add(Integer.parseInt(record.value())));
        consumer.commitSync();
      }
    }
    return values;
  }
}
