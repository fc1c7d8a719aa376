package dev.freshet.server.console.ask;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a broker for the first or last records in ranges of some partitions that it leads.
 *
 * @param key only records with exactly this key
 * @param text only records that have this in their key, value or headers
 * @param fieldBytes how much to show of the key, of the value, and of all headers together
 */
public record ReadRecords(
    String topicId,
    List<Range> ranges,
    boolean newestFirst,
    @Nullable String key,
    @Nullable String text,
    int limit,
    int fieldBytes)
    implements Question<ReadRecords.Answer> {
  /** The end of a range that goes on to the high watermark. */
  public static final long OPEN_END = Long.MAX_VALUE;

  /**
   * The offsets from one up to but not including another.
   *
   * @param fromMs if not negative, it starts at the first record from that time on instead
   */
  public record Range(int partition, long from, long to, long fromMs) {}

  /**
   * What was found.
   *
   * @param records in the order asked for: by time, but never against a partition's offsets
   * @param rests one for each partition that could be read
   */
  public record Answer(
      List<ShownRecord> records, List<Rest> rests, long scannedRecords, long scannedBytes) {}

  /**
   * What is left to read of a range.
   *
   * @param endOffset the high watermark
   */
  public record Rest(int partition, long from, long to, long endOffset) {}

  @Override
  public Class<Answer> answerType() {
    return Answer.class;
  }

  @Override
  public Answer answer(LocalBroker node) {
    return new RecordScan(this, node).run();
  }
}
