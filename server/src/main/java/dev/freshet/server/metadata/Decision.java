package dev.freshet.server.metadata;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/**
 * The records that one operation decides on, which are stored all or not at all. Each is applied to
 * a draft at once, so that later parts of the operation see it. Nobody else does until it is
 * stored.
 */
public final class Decision {
  private final MetadataImage before;
  private final ImageDraft draft;
  private final List<MetadataRecord> records = new ArrayList<>();

  Decision(MetadataImage before) {
    this.before = before;
    this.draft = new ImageDraft(before);
  }

  public void add(MetadataRecord record) {
    draft.apply(record);
    records.add(record);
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
