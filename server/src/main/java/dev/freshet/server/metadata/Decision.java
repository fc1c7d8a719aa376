package dev.freshet.server.metadata;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The records that one operation decides on, which are stored all or not at all. Each is applied to
 * a draft at once, so that later parts of the operation see it. Nobody else does until it is
 * stored.
 */
public final class Decision {
  private final MetadataImage before;
  private final ImageDraft draft;
  private final List<MetadataRecord> records = new ArrayList<>();

  /** Null once the decision is exempt from them. */
  private @Nullable HeapShares shares;

  Decision(MetadataImage before, HeapShares shares) {
    this.shares = shares;
    this.before = before;
    this.draft = new ImageDraft(before);
  }

  public void add(MetadataRecord record) {
    draft.apply(record);
    records.add(record);
  }

  /** For whatever a client can ask for more and more of. A record that adds nothing always fits. */
  public void addIfItFits(MetadataRecord record) throws Refusal {
    if (shares != null) {
      var trial = new ImageDraft(soFar());
      trial.apply(record);
      shares.check(before, draft, trial);
    }
    add(record);
  }

  /** Refuses partitions before the work of placing them, if even an equal spread would not fit. */
  void requireRoom(int partitions, int replicationFactor) throws Refusal {
    if (shares != null) {
      int brokers = Math.max(1, before.brokers().size());
      long replicas = (long) partitions * Math.min(replicationFactor, brokers) / brokers;
      shares.checkTopics(
          before,
          draft.settingsBytes(),
          draft.topicsBytes()
              + (long) partitions * Footprint.PARTITION_BYTES
              + replicas * Footprint.REPLICA_BYTES);
    }
  }

  /** For the little that the broker itself needs. */
  void exemptFromHeapShares() {
    shares = null;
  }

  /** The image that the operation began with. */
  public MetadataImage before() {
    return before;
  }

  /** The image with the records so far. */
  public MetadataImage soFar() {
    return draft.image();
  }

  ImageDraft draft() {
    return draft;
  }

  List<MetadataRecord> records() {
    return records;
  }

  /** Refuses records that some node could not read, and that would therefore stop it. */
  void requireReadable() throws Refusal {
    int needed = 0;
    for (MetadataRecord record : records) {
      needed = Math.max(needed, record.level());
    }
    for (MetadataRecord.LevelSupported node : soFar().levels.values()) {
      if (node.supportedLevel() < needed) {
        throw new Refusal(
            Errors.UNSUPPORTED_VERSION,
            "Node %d runs a Freshet that is too old for this change. Upgrade or unregister it."
                .formatted(node.nodeId()));
      }
    }
  }
}
