package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataRecord.PartitionsChanged;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.metadata.TopicImage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a decision's changes to partitions into one record for each topic, so that a topic's list
 * is copied once however many of them change.
 */
final class PartitionEdits {
  private final Decision decision;
  private final MetadataImage image;
  private final Map<Uuid, Map<Integer, PartitionImage>> changed = new LinkedHashMap<>();

  /** Builds on the records that the decision has so far. */
  PartitionEdits(Decision decision) {
    this.decision = decision;
    this.image = decision.soFar();
  }

  MetadataImage image() {
    return image;
  }

  PartitionDraft open(@Nullable TopicImage topic, int index) throws Refusal {
    if (topic == null || index < 0 || index >= topic.partitions().size()) {
      throw new Refusal(
          Errors.UNKNOWN_TOPIC_OR_PARTITION,
          topic == null ? "No topic has this name." : "The topic has no partition " + index + ".");
    }
    return draftOf(topic, index);
  }

  /** A draft of a partition that exists. */
  PartitionDraft draftOf(TopicImage topic, int index) {
    PartitionImage latest =
        changed
            .getOrDefault(topic.id(), Map.of())
            .getOrDefault(index, topic.partitions().get(index));
    return new PartitionDraft(image, topic, index, latest);
  }

  /** Settles a draft and keeps the result. */
  void keep(PartitionDraft draft) {
    PartitionImage next = draft.settle();
    if (next.partitionEpoch() != draft.before().partitionEpoch()) {
      changed.computeIfAbsent(draft.topic.id(), id -> new HashMap<>()).put(draft.index, next);
    }
  }

  /** Edits and keeps every partition that meets a condition. */
  void forEach(Predicate<PartitionImage> which, Consumer<PartitionDraft> edit) {
    for (TopicImage topic : image.topics()) {
      for (int index = 0; index < topic.partitions().size(); index++) {
        if (which.test(topic.partitions().get(index))) {
          PartitionDraft draft = draftOf(topic, index);
          edit.accept(draft);
          keep(draft);
        }
      }
    }
  }

  /** Adds the records to the decision, and gives the number of partitions that change. */
  int commit() {
    int count = 0;
    for (var topic : changed.entrySet()) {
      decision.add(new PartitionsChanged(topic.getKey(), topic.getValue()));
      count += topic.getValue().size();
    }
    return count;
  }
}
