package dev.freshet.server.metadata.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.MetadataLog;
import dev.freshet.server.metadata.MetadataRecord;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.cluster.Question.Answer;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One real controller, 100 brokers that are only their messages, and 100,000 partitions of three
 * replicas. It prints what each step cost; docs/performance.md quotes that.
 */
class ScaleTest {
  private static final int BROKERS = 100;
  private static final int PARTITIONS = 100_000;

  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final TestCluster cluster =
      new TestCluster(1, Map.of("freshet.max.partitions", "200000"));
  private final MetadataLog wire = cluster.quorum.join(1000);
  private final Set<Integer> silent = new HashSet<>();

  @Test
  void aHundredBrokersHoldAHundredThousandPartitions() {
    run(1000);
  }

  @Tag("heavy")
  @ParameterizedTest
  @ValueSource(ints = {1, PARTITIONS})
  void theyMayAllBeInOneTopicOrEachInItsOwn(int topics) {
    run(topics);
  }

  private void run(int topics) {
    System.out.printf("%d topics of %d partitions%n", topics, PARTITIONS / topics);
    for (int id = 1; id <= BROKERS; id++) {
      register(id);
      beat(id);
    }
    cluster.runUntil(() -> cluster.image().liveBrokers().size() == BROKERS);
    cluster.create("t", 1, 3);
    long whenSmall = measure("100 small changes before", () -> changeLittle("before"));

    var wanted =
        IntStream.range(0, topics)
            .mapToObj(i -> new NewTopic("topic-" + i, PARTITIONS / topics, 3, List.of(), Map.of()))
            .toList();
    measure("creation", () -> cluster.finish(cluster.controller().createTopics(wanted, false)));
    assertThat(leaderships().values())
        .hasSize(BROKERS)
        .allMatch(count -> Math.abs(count - 1000) < 5);
    cluster.clock.advance(6000);

    long whenLarge = measure("100 small changes after", () -> changeLittle("after"));
    assertThat(whenLarge).as("bytes allocated").isLessThan(3 * whenSmall);
    TopicImage first = cluster.image().topic("topic-0");
    measure(
        "100 changes within a topic",
        () -> IntStream.range(0, 100).forEach(i -> touch(first.name())));

    measure("loss of 1 broker", () -> lose(List.of(50)));
    assertThat(leaderships()).doesNotContainKeys(50, PartitionImage.NO_LEADER);
    assertThat(Collections.max(leaderships().values()))
        .as("the most that one broker then leads")
        .isLessThan(1100);
    measure("loss of all", () -> lose(IntStream.rangeClosed(1, BROKERS).boxed().toList()));
    assertThat(leaderships()).containsOnlyKeys(PartitionImage.NO_LEADER);
    measure(
        "restart of all",
        () -> {
          IntStream.rangeClosed(1, BROKERS).forEach(this::register);
          silent.clear();
          cluster.runUntil(() -> cluster.image().liveBrokers().size() == BROKERS);
        });
    assertThat(leaderships()).doesNotContainKey(PartitionImage.NO_LEADER);

    TestCluster.Machine late = cluster.machine(BROKERS + 1);
    measure("a new node's start", late::start);
    assertThat(late.controller().image().topics().equals(cluster.image().topics())).isTrue();
  }

  private void register(int id) {
    BrokerImage last = cluster.image().broker(id);
    long lastEpoch = last == null ? BrokerLifecycle.NO_EPOCH : last.epoch();
    var traits = new BrokerImage.Traits("PLAINTEXT", 2, 1, false);
    var broker =
        new BrokerImage(
            id,
            Map.of(),
            "rack-" + id % 4,
            Map.of(),
            lastEpoch + 2,
            BrokerImage.State.FENCED,
            traits);
    cluster.machine(id).listening = true;
    assertThat(
            ask(new Question.Register(broker, MetadataRecord.SUPPORTED_LEVEL, lastEpoch, -1))
                .error())
        .isEqualTo(Errors.NONE);
  }

  private void beat(int id) {
    cluster.clock.schedule(200, () -> beat(id));
    BrokerImage self = cluster.image().broker(id);
    if (!silent.contains(id)) {
      var unused =
          wire.ask(QuestionCodec.encode(new Question.Heartbeat(id, self.epoch(), !self.isLive())));
    }
  }

  private void lose(List<Integer> ids) {
    silent.addAll(ids);
    ids.forEach(id -> cluster.machine(id).listening = false);
    cluster.runUntil(() -> ids.stream().noneMatch(cluster.image()::isActive));
  }

  private void changeLittle(String prefix) {
    for (int i = 0; i < 50; i++) {
      cluster.create(prefix + i, 1, 3);
      touch("t");
    }
  }

  /** Has the leader of a topic's first partition confirm its in-sync set. */
  private void touch(String name) {
    TopicImage topic = cluster.image().topic(name);
    PartitionImage partition = topic.partitions().get(0);
    Map<Integer, Long> isr = new HashMap<>();
    partition.isr().forEach(id -> isr.put(id, cluster.image().broker(id).epoch()));
    var change =
        new IsrChange(topic.id(), 0, partition.leaderEpoch(), partition.partitionEpoch(), isr);
    var question =
        new Question.ChangeIsr(partition.leader(), isr.get(partition.leader()), List.of(change));
    assertThat(ask(question).error()).isEqualTo(Errors.NONE);
  }

  private Answer ask(Question question) {
    return QuestionCodec.decodeAnswer(cluster.finish(wire.ask(QuestionCodec.encode(question))));
  }

  private Map<Integer, Integer> leaderships() {
    Map<Integer, Integer> counts = new HashMap<>();
    for (TopicImage topic : cluster.image().topics()) {
      topic.partitions().forEach(partition -> counts.merge(partition.leader(), 1, Integer::sum));
    }
    return counts;
  }

  /** Gives the bytes that a step allocates, which unlike its time do not depend on the machine. */
  private long measure(String step, Runnable work) {
    long cpuNanos = threads.getCurrentThreadCpuTime();
    long heapBytes = threads.getCurrentThreadAllocatedBytes();
    long logBytes = cluster.quorum.appendedBytes();
    work.run();
    long allocatedBytes = threads.getCurrentThreadAllocatedBytes() - heapBytes;
    System.out.printf(
        "  %-28s %6d ms of CPU, %6d KiB of log, %8d KiB allocated%n",
        step,
        (threads.getCurrentThreadCpuTime() - cpuNanos) / 1_000_000,
        (cluster.quorum.appendedBytes() - logBytes) >> 10,
        allocatedBytes >> 10);
    return allocatedBytes;
  }
}
