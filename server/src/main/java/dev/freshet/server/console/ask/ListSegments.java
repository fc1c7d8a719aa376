package dev.freshet.server.console.ask;

import dev.freshet.storage.log.Log;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Asks a partition's leader for its newest segments. */
public record ListSegments(String topicId, int partition, int limit)
    implements Question<ListSegments.Answer> {
  /**
   * The segments, newest first.
   *
   * @param count also of those that are left out
   */
  public record Answer(int count, List<Entry> segments) {}

  /**
   * One segment.
   *
   * @param endOffset the first offset after it
   * @param maxTimestamp -1 if it has no record
   */
  public record Entry(long baseOffset, long endOffset, long sizeBytes, long maxTimestamp) {}

  @Override
  public Class<Answer> answerType() {
    return Answer.class;
  }

  @Override
  public Answer answer(LocalBroker node) {
    Log log = Led.require(node, topicId, partition).log();
    List<Segment> all = log.segments().all();
    List<Entry> entries = new ArrayList<>();
    long endOffset = log.end().offset();
    for (int index = all.size() - 1; index >= 0 && entries.size() < limit; index--) {
      Segment segment = all.get(index);
      try {
        entries.add(
            new Entry(
                segment.baseOffset(), endOffset, segment.sizeBytes(), segment.maxTimestamp()));
      } catch (IOException e) {
        throw new Unanswered("a segment cannot be read, or was just removed");
      }
      endOffset = segment.baseOffset();
    }
    return new Answer(all.size(), entries);
  }
}
