package dev.freshet.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.Origin;
import dev.freshet.storage.simulation.Choices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;

/** Produces numbered records. Those that were acknowledged or shown must keep their offsets. */
@SuppressWarnings("FutureReturnValueIgnored") // A crash leaves requests unanswered.
final class RecordWorkload implements Workload {
  private final Random random;
  private final Map<LogId, History> histories = new HashMap<>();
  private int nextValue;

  private static final class History {
    /** By offset. */
    final List<String> appended = new ArrayList<>();

    final Set<String> failed = new HashSet<>();
    long committedOffset;

    void committedUpTo(long offset) {
      committedOffset = Math.max(committedOffset, offset);
    }
  }

  RecordWorkload(Random random) {
    this.random = random;
  }

  @Override
  public void addTo(Choices steps, Supplier<Life> life) {
    steps.add("produce", 20, () -> produce(life.get()));
    steps.add("look at the high watermarks", 2, () -> noteHighWatermarks(life.get()));
  }

  private void produce(Life life) throws IOException {
    TopicImage topic = TopicWorkload.anyTopic(life, random);
    if (topic == null) {
      return;
    }
    Partition partition = life.partitions.get(topic.id(), random.nextInt(TopicWorkload.PARTITIONS));
    History history = historyOf(partition.log());
    String value = "value " + nextValue++;
    history.failed.add(value);
    AppendResult result =
        partition.append(Batches.of(life.clock.wallMs(), null, value), Origin.CLIENT);
    history.failed.remove(value);

    history.appended.add(value);
    long endOffset = history.appended.size();
    assertThat(((AppendResult.Stored) result).lastOffset()).isEqualTo(endOffset - 1);
    partition
        .awaitHighWatermark(endOffset)
        .thenAccept(error -> history.committedUpTo(error == Errors.NONE ? endOffset : 0));
  }

  private void noteHighWatermarks(Life life) {
    life.logs().forEach(log -> historyOf(log).committedUpTo(log.highWatermark().offset()));
  }

  private History historyOf(Log log) {
    return histories.computeIfAbsent(log.id(), id -> new History());
  }

  @Override
  public void audit(Life life) throws IOException {
    for (Log log : life.logs()) {
      History history = historyOf(log);
      assertThat(log.end().offset())
          .as("end of %s", log.id())
          .isGreaterThanOrEqualTo(history.committedOffset);
      if (!TopicNames.isInternal(log.id().topic())) {
        auditValues(life.partitions.get(log.id().topic(), log.id().partition()), history);
      }
    }
    noteHighWatermarks(life);
  }

  private static void auditValues(Partition partition, History history) throws IOException {
    List<String> found = new ArrayList<>();
    long endOffset = partition.replay((batch, record) -> found.add(Batches.text(record.value())));
    assertThat(found).hasSize((int) endOffset);
    for (int offset = 0; offset < endOffset; offset++) {
      if (offset < history.committedOffset || !history.failed.contains(found.get(offset))) {
        assertThat(found.get(offset)).isEqualTo(history.appended.get(offset));
      }
    }
    history.failed.clear();
    history.appended.clear();
    history.appended.addAll(found);
  }
}
