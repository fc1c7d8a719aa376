package dev.freshet.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.offsets.FetchedOffsets;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.group.record.CommittedOffset;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.storage.simulation.Choices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Commits offsets and deletes groups. After a recovery each offset must be the last that was
 * acknowledged, or one that was asked for later.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A crash leaves requests unanswered.
final class OffsetWorkload implements Workload {
  private static final List<String> GROUPS = List.of("one", "two", "three");
  private static final MemberClaim OUTSIDER = new MemberClaim("", null, -1);
  private static final long NONE = -1;

  private final Random random;
  private final Map<Key, History> histories = new HashMap<>();
  private long nextOffset;

  private record Key(String group, Uuid topicId, int partition) {}

  private static final class History {
    final List<Long> asked = new ArrayList<>(List.of(NONE));
    int acknowledged;

    /** Returns what to run once the change is acknowledged. */
    Runnable ask(long offset) {
      int index = asked.size();
      asked.add(offset);
      return () -> acknowledged = Math.max(acknowledged, index);
    }
  }

  OffsetWorkload(Random random) {
    this.random = random;
  }

  @Override
  public void addTo(Choices steps, Supplier<Life> life) {
    steps.add("commit", 20, () -> commit(life.get()));
    steps.add("delete a group", 1, () -> deleteGroup(life.get()));
  }

  private void commit(Life life) {
    TopicImage topic = TopicWorkload.anyTopic(life, random);
    if (topic == null) {
      return;
    }
    var key =
        new Key(
            Choices.oneOf(random, GROUPS), topic.id(), random.nextInt(TopicWorkload.PARTITIONS));
    var entry =
        new CommitRequest.Entry(topic.name(), topic.id(), key.partition(), nextOffset++, -1, "");
    Runnable acknowledge = historyOf(key).ask(entry.offset());
    life.groups
        .commitOffsets(
            new CommitRequest(
                key.group(), OUTSIDER, CommitRequest.DEFAULT_RETENTION, List.of(entry)))
        .thenAccept(result -> runIfAccepted(result.error(), List.of(acknowledge)));
  }

  private void deleteGroup(Life life) {
    String group = Choices.oneOf(random, GROUPS);
    List<Runnable> acknowledge = new ArrayList<>();
    histories.forEach(
        (key, history) -> {
          if (key.group().equals(group)) {
            acknowledge.add(history.ask(NONE));
          }
        });
    life.groups.delete(group, () -> null).thenAccept(error -> runIfAccepted(error, acknowledge));
  }

  private static void runIfAccepted(Errors error, List<Runnable> actions) {
    if (error == Errors.NONE) {
      actions.forEach(Runnable::run);
    }
  }

  private History historyOf(Key key) {
    return histories.computeIfAbsent(key, unused -> new History());
  }

  @Override
  public void audit(Life life) {
    for (String group : GROUPS) {
      Map<PartitionName, CommittedOffset> found = new HashMap<>(fetch(life, group));
      for (TopicImage topic : life.controller.image().topics()) {
        for (int partition = 0; partition < topic.partitions().size(); partition++) {
          CommittedOffset committed = found.remove(new PartitionName(topic.name(), partition));
          audit(
              new Key(group, topic.id(), partition), committed == null ? NONE : committed.offset());
        }
      }
      assertThat(found).as("offsets of deleted topics").isEmpty();
    }
  }

  private void audit(Key key, long found) {
    History history = historyOf(key);
    assertThat(found)
        .as("offset of %s", key)
        .isIn(history.asked.subList(history.acknowledged, history.asked.size()));
    history.ask(found).run();
  }

  private static Map<PartitionName, CommittedOffset> fetch(Life life, String group) {
    life.tasks.finish(
        life.groups.fetchOffsets(group, null, null)); // The first may find it loading.
    FetchedOffsets fetched = life.tasks.finish(life.groups.fetchOffsets(group, null, null));
    assertThat(fetched.error()).isEqualTo(Errors.NONE);
    return fetched.offsets();
  }
}
