package dev.freshet.server.metadata;

import java.util.ArrayList;
import java.util.List;

/**
 * The records that one operation decides on, which become one entry of the log. Each is applied to
 * a draft at once, so that later parts of the operation see it. Nobody else does until it is
 * stored.
 */
final class Decision {
  private final MetadataImage before;
  private final ImageDraft draft;
  private final List<MetadataRecord> records = new ArrayList<>();

  Decision(MetadataImage before) {
    this.before = before;
    this.draft = new ImageDraft(before);
  }

  void add(MetadataRecord record) {
    draft.apply(record);
    records.add(record);
  }

  MetadataImage before() {
    return before;
  }

  ImageDraft draft() {
    return draft;
  }

  List<MetadataRecord> records() {
    return records;
  }
}
