package dev.freshet.compat.delivery;

import static dev.freshet.compat.delivery.RawWorker.ACCEPT;
import static dev.freshet.compat.delivery.RawWorker.REJECT;
import static dev.freshet.compat.delivery.RawWorker.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CrashTest {
  private static final int WORKERS = 4;
  private static final int DELIVERY_LIMIT = 5;
  private static final int RECORDS_PER_ROUND = 500;

  @Test
  void acknowledgedStateSurvivesAKill() throws Exception {
    try (var broker = BrokerProcess.create().start();
        var admin = broker.admin()) {
      ShareQueue queue = begin(ShareQueue.create(admin, broker.bootstrap(), broker.createTopic(1)));
      settleSome(broker, queue);

      broker.kill();
      broker.start();

      expectTheRest(broker, queue);
      workThrough(queue, List.of(broker), 1, () -> restart(broker));
    }
  }

  @Test
  @Tag("heavy")
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void acknowledgedStateSurvivesFailovers() throws Exception {
    // The first leader must stay a follower once it is back, to be asked for a hint.
    try (var cluster =
            ClusterProcess.create(3)
                .set("min.insync.replicas", 2)
                .set("auto.leader.rebalance.enable", false)
                .start();
        var admin = cluster.admin()) {
      Topic topic = cluster.createTopic(1, 3, Map.of());
      ShareQueue queue = begin(ShareQueue.create(admin, cluster.bootstrap(), topic));
      Supplier<BrokerProcess> leader = () -> cluster.node(cluster.leaderOf(topic, 0));
      BrokerProcess first = leader.get();
      settleSome(first, queue);
      cluster.awaitInSync();

      first.kill();

      expectTheRest(leader.get(), queue);
      cluster.start().awaitInSync();
      expectAHint(first, queue, leader);
      var random = new Random(1);
      Runnable failover =
          () -> {
            // The others coordinate the state now and then.
            (random.nextBoolean() ? leader.get() : cluster.node(1 + random.nextInt(3))).kill();
            cluster.start().awaitInSync();
          };
      workThrough(queue, cluster.nodes(), 6, failover);
    }
  }

  private static void restart(BrokerProcess broker) {
    broker.kill();
    broker.start();
  }

  private static ShareQueue begin(ShareQueue queue) {
    return queue.set("share.record.lock.duration.ms", 60_000).fromZero();
  }

  private static void settleSome(BrokerProcess leader, ShareQueue queue) {
    try (var worker = new RawWorker(leader, queue)) {
      worker.client.produce(queue.topic(), 0, Batch.of("a", "b", "c", "d", "e"));
      assertThat(worker.acquire()).containsExactly("0-4#1");
      assertThat(worker.acknowledge(0, 4, ACCEPT, RELEASE, ACCEPT, REJECT, RELEASE))
          .isEqualTo(Errors.NONE);
    }
  }

  private static void expectTheRest(BrokerProcess leader, ShareQueue queue) {
    try (var worker = new RawWorker(leader, queue)) {
      assertThat(worker.acquire()).containsExactly("1-1#2", "4-4#2");
      assertThat(worker.acknowledge(1, 1, ACCEPT)).isEqualTo(Errors.NONE);
      assertThat(worker.acknowledge(4, 4, ACCEPT)).isEqualTo(Errors.NONE);
    }
  }

  private static void expectAHint(
      BrokerProcess follower, ShareQueue queue, Supplier<BrokerProcess> leader) {
    try (var worker = new RawWorker(follower, queue)) {
      ShareFetchResponseData answer = worker.call(worker.fetchRequest());
      var partition = RawWorker.partitionIn(answer);
      assertThat(Errors.forCode(partition.errorCode())).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
      assertThat(answer.nodeEndpoints().find(partition.currentLeader().leaderId()).port())
          .isEqualTo(leader.get().port());
    }
  }

  /** Has mortal workers finish new records, with a crash in the middle of each round. */
  private static void workThrough(
      ShareQueue queue, List<BrokerProcess> brokers, int rounds, Runnable crash) throws Exception {
    var ledger = new Ledger(DELIVERY_LIMIT);
    var goesOn = new AtomicBoolean(true);
    ExecutorService threads = Executors.newFixedThreadPool(WORKERS);
    List<Future<?>> workers = new ArrayList<>();
    try {
      for (int seed = 0; seed < WORKERS; seed++) {
        workers.add(threads.submit(new MortalWorker(brokers, queue, ledger, seed, goesOn::get)));
      }
      for (int round = 0; round < rounds; round++) {
        int before = round * RECORDS_PER_ROUND;
        produce(queue);
        Eventually.holds(() -> assertThat(ledger.finishedCount()).isGreaterThan(before + 50));
        crash.run();
        Eventually.holds(
            () -> assertThat(ledger.finishedCount()).isEqualTo(before + RECORDS_PER_ROUND));
      }
      queue.awaitNoLag();
    } finally {
      goesOn.set(false);
      threads.shutdown();
      for (Future<?> worker : workers) {
        worker.get();
      }
    }
    assertThat(ledger.violations()).isEmpty();
    assertThat(ledger.lastDeliveries()).as("deliveries at the limit").isPositive();
  }

  /** The stock producer finds a leader that is still moving, and writes each record once. */
  private static void produce(ShareQueue queue) throws Exception {
    Map<String, Object> config = Map.of("bootstrap.servers", queue.bootstrap(), "batch.size", 100);
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      List<Future<?>> sent = new ArrayList<>();
      while (sent.size() < RECORDS_PER_ROUND) {
        sent.add(producer.send(new ProducerRecord<>(queue.topic().name(), "job")));
      }
      for (Future<?> each : sent) {
        each.get();
      }
    }
  }
}
