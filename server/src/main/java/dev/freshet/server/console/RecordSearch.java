package dev.freshet.server.console;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.console.ask.Brokers;
import dev.freshet.server.console.ask.ReadRecords;
import dev.freshet.server.console.ask.ReadRecords.Range;
import dev.freshet.server.console.ask.ReadRecords.Rest;
import dev.freshet.server.console.ask.ShownRecord;
import dev.freshet.server.console.ask.Unanswered;
import dev.freshet.server.http.HttpException;
import dev.freshet.server.http.Request;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One request for a page of a topic's records. Each leader merges its own partitions, and this
 * merges the leaders' answers. Going on from a page's cursor skips no record and repeats none.
 */
final class RecordSearch {
  private static final int DEFAULT_LIMIT = 50;
  private static final int MAX_LIMIT = 200;
  private static final int PREVIEW_BYTES = 1024;
  private static final int WHOLE_BYTES = 1024 * 1024;
  private static final int MAX_TEXT_CHARS = 200;

  /**
   * What was found.
   *
   * @param next the cursor with which to go on
   * @param ends the cursor of the partitions' ends, after which a live tail goes on
   * @param unread how many offsets are left between here and the end of the search
   * @param unreadable the partitions that could not be read
   */
  record Page(
      List<ShownRecord> records,
      String next,
      String ends,
      long unread,
      List<Integer> unreadable,
      long scannedRecords,
      long scannedBytes) {}

  private final TopicImage topic;
  private final List<Integer> partitions;
  private final boolean newestFirst;
  private final long offset;
  private final long fromMs;
  private final @Nullable String key;
  private final @Nullable String text;
  private final int limit;
  private final Map<Integer, Long> cursor;
  private final Map<Integer, Long> after;

  /** Either cursor can be null. With {@code after}, only later records are read. */
  RecordSearch(TopicImage topic, Request request, @Nullable String cursor, @Nullable String after) {
    this.topic = topic;
    int only = (int) request.number("partition", topic.partitions().size() - 1L, -1);
    partitions =
        only < 0 ? IntStream.range(0, topic.partitions().size()).boxed().toList() : List.of(only);
    String from = request.choice("from", "newest", "oldest", "offset", "time");
    long at = request.number("at", Long.MAX_VALUE, -1);
    if ((at >= 0) != (from.equals("offset") || from.equals("time"))) {
      throw HttpException.badRequest("Give at with from=offset or from=time, and only with those.");
    }
    newestFirst = from.equals("newest");
    offset = from.equals("offset") ? at : 0;
    fromMs = from.equals("time") ? at : -1;
    key = request.text("key");
    text = request.text("text");
    if (text != null && text.length() > MAX_TEXT_CHARS) {
      throw HttpException.badRequest("Search for " + MAX_TEXT_CHARS + " characters at most.");
    }
    limit = (int) Math.max(1, request.number("limit", MAX_LIMIT, DEFAULT_LIMIT));
    this.cursor = Cursor.parse(cursor);
    this.after = Cursor.parse(after);
  }

  /** One record, with far more of its bytes than a page has; null if there is none. */
  static @Nullable ShownRecord one(
      Brokers brokers, TopicImage topic, int partition, int leader, long offset) {
    List<Range> range = List.of(new Range(partition, offset, offset + 1, -1));
    var answer =
        brokers.ask(
            leader,
            new ReadRecords(topic.id().toString(), range, false, null, null, 1, WHOLE_BYTES));
    if (answer.rests().isEmpty()) {
      throw new Unanswered("The partition is offline, or is changing its leader.");
    }
    return answer.records().isEmpty() ? null : answer.records().get(0);
  }

  Page run(Brokers brokers) {
    Map<Integer, List<Range>> byLeader = new HashMap<>();
    for (int index : partitions) {
      PartitionImage partition = topic.partitions().get(index);
      if (partition.hasLeader()) {
        byLeader.computeIfAbsent(partition.leader(), id -> new ArrayList<>()).add(rangeOf(index));
      }
    }
    String topicId = topic.id().toString();
    Map<Integer, ReadRecords> questions = new HashMap<>();
    byLeader.forEach(
        (leader, ranges) ->
            questions.put(
                leader,
                new ReadRecords(topicId, ranges, newestFirst, key, text, limit, PREVIEW_BYTES)));
    return pageOf(brokers.askEach(questions).answers().values());
  }

  private Range rangeOf(int index) {
    Long position = cursor.get(index);
    long floor = after.getOrDefault(index, 0L);
    if (newestFirst) {
      return new Range(index, floor, position == null ? ReadRecords.OPEN_END : position, -1);
    }
    return position == null
        ? new Range(index, Math.max(floor, offset), ReadRecords.OPEN_END, fromMs)
        : new Range(index, position, ReadRecords.OPEN_END, -1);
  }

  private Page pageOf(Collection<ReadRecords.Answer> answers) {
    List<Deque<ShownRecord>> queues = new ArrayList<>();
    Map<Integer, Rest> rests = new HashMap<>();
    for (ReadRecords.Answer answer : answers) {
      queues.add(new ArrayDeque<>(answer.records()));
      answer.rests().forEach(rest -> rests.put(rest.partition(), rest));
    }
    List<ShownRecord> records = merge(queues);
    Map<Integer, Long> next = new HashMap<>(cursor);
    Map<Integer, Long> ends = new HashMap<>(after);
    rests.forEach((index, rest) -> next.put(index, newestFirst ? rest.to() : rest.from()));
    // What was found but has no room on this page is for the next.
    for (Deque<ShownRecord> queue : queues) {
      for (ShownRecord left : queue) {
        if (newestFirst) {
          next.merge(left.partition(), left.offset() + 1, Math::max);
        } else {
          next.merge(left.partition(), left.offset(), Math::min);
        }
      }
    }
    long unread = 0;
    for (Rest rest : rests.values()) {
      long position = requireNonNull(next.get(rest.partition()));
      unread += Math.max(0, newestFirst ? position - rest.from() : rest.to() - position);
      ends.put(rest.partition(), rest.endOffset());
    }
    return new Page(
        records,
        Cursor.of(next, topic.partitions().size()),
        Cursor.of(ends, topic.partitions().size()),
        unread,
        partitions.stream().filter(index -> !rests.containsKey(index)).toList(),
        answers.stream().mapToLong(ReadRecords.Answer::scannedRecords).sum(),
        answers.stream().mapToLong(ReadRecords.Answer::scannedBytes).sum());
  }

  /** Takes only from the heads, so that each partition keeps its order whatever its timestamps. */
  private List<ShownRecord> merge(List<Deque<ShownRecord>> queues) {
    Comparator<Deque<ShownRecord>> oldest =
        Comparator.comparingLong(queue -> queue.getFirst().timestamp());
    List<ShownRecord> records = new ArrayList<>();
    queues.removeIf(Deque::isEmpty);
    while (records.size() < limit && !queues.isEmpty()) {
      records.add(Collections.min(queues, newestFirst ? oldest.reversed() : oldest).removeFirst());
      queues.removeIf(Deque::isEmpty);
    }
    return records;
  }
}
