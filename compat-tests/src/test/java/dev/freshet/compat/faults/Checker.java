package dev.freshet.compat.faults;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.faults.History.Outcome;
import dev.freshet.compat.faults.History.Read;
import dev.freshet.compat.faults.History.Sighting;
import dev.freshet.compat.faults.History.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Compares a history with what a {@code read_committed} consumer finds in the topics afterwards.
 */
final class Checker {
  enum Kind {
    LOST_WRITE,
    DUPLICATE,
    ABORTED_READ,
    NEVER_WRITTEN,
    PARTIAL_TRANSACTION,
    REORDERED,
    /** A reader got a record twice, skipped one, or got one that is not there in the end. */
    DIVERGENT_READ,
    OFFSET_WENT_BACK,
    NOT_COPIED,
    CLIENT_ERROR
  }

  record Violation(Kind kind, String detail) {}

  private record Name(String topic, String value) {
    static Name of(Entry entry) {
      return new Name(entry.partition().topic(), entry.value());
    }
  }

  private record Lane(String client, TopicPartition partition) {}

  private final History history;
  private final List<Entry> contents;
  private final Map<Name, Entry> stored = new HashMap<>();
  private final List<Violation> violations = new ArrayList<>();

  private Checker(History history, List<Entry> contents) {
    this.history = history;
    this.contents = contents;
  }

  /**
   * Returns all that is wrong.
   *
   * @param contents of all topics, each partition in order
   * @param source a topic whose every value should be in the topic {@code copy} exactly once
   */
  static List<Violation> check(History history, List<Entry> contents, String source, String copy) {
    var checker = new Checker(history, contents);
    checker.findDuplicates();
    checker.checkWrites();
    checker.checkOrigins();
    checker.checkReads();
    checker.checkCopies(source, copy);
    history.sightings.stream()
        .collect(groupingBy(Sighting::series))
        .values()
        .forEach(checker::checkSeries);
    history.errors.forEach(error -> checker.report(Kind.CLIENT_ERROR, error));
    return checker.violations;
  }

  private void findDuplicates() {
    for (Entry entry : contents) {
      Entry first = stored.putIfAbsent(Name.of(entry), entry);
      if (first != null) {
        report(Kind.DUPLICATE, "%s repeats %s".formatted(entry, first));
      }
    }
  }

  private void checkWrites() {
    Map<Lane, Entry> latest = new HashMap<>();
    for (Write write : history.writes) {
      if (write.outcome() == Outcome.ACKNOWLEDGED) {
        for (Entry told : write.entries()) {
          // A retry that is answered as a duplicate comes with no offset.
          Entry sent = told.offset() < 0 ? stored.getOrDefault(Name.of(told), told) : told;
          if (!isStored(sent)) {
            report(Kind.LOST_WRITE, "%s is now %s".formatted(sent, stored.get(Name.of(sent))));
          }
          Entry before = latest.put(new Lane(write.writer(), sent.partition()), sent);
          if (before != null && before.offset() >= sent.offset()) {
            report(Kind.REORDERED, "%s was sent after %s".formatted(sent, before));
          }
        }
      } else if (write.outcome() == Outcome.UNKNOWN) {
        long found = write.entries().stream().filter(this::isStored).count();
        if (found > 0 && found < write.entries().size()) {
          report(Kind.PARTIAL_TRANSACTION, "only %d of %s".formatted(found, write.entries()));
        }
      }
    }
  }

  private boolean isStored(Entry sent) {
    Entry found = stored.get(Name.of(sent));
    return found != null
        && found.partition().equals(sent.partition())
        && (sent.offset() < 0 || sent.offset() == found.offset());
  }

  /** A value that was aborted may be written again, so an aborted record is known by its place. */
  private void checkOrigins() {
    Set<Entry> aborted = new HashSet<>();
    Set<Name> attempted = new HashSet<>();
    Set<Name> permitted = new HashSet<>();
    for (Write write : history.writes) {
      for (Entry sent : write.entries()) {
        attempted.add(Name.of(sent));
        if (write.outcome() == Outcome.ABORTED) {
          aborted.add(sent);
        } else {
          permitted.add(Name.of(sent));
        }
      }
    }
    Set<Entry> shown = new HashSet<>(contents);
    history.reads.forEach(read -> shown.add(read.entry()));
    for (Entry entry : shown) {
      if (!attempted.contains(Name.of(entry))) {
        report(Kind.NEVER_WRITTEN, entry.toString());
      } else if (aborted.contains(entry) || !permitted.contains(Name.of(entry))) {
        report(Kind.ABORTED_READ, entry.toString());
      }
    }
  }

  /** What each reader got of a partition is the beginning of what that holds in the end. */
  private void checkReads() {
    Map<TopicPartition, List<Entry>> logs = contents.stream().collect(groupingBy(Entry::partition));
    Map<Lane, Integer> counts = new HashMap<>();
    Set<Lane> diverged = new HashSet<>();
    for (Read read : history.reads) {
      var lane = new Lane(read.reader(), read.entry().partition());
      int index = counts.merge(lane, 1, Integer::sum) - 1;
      List<Entry> log = logs.getOrDefault(lane.partition(), List.of());
      Entry expected = index < log.size() ? log.get(index) : null;
      if (!read.entry().equals(expected) && diverged.add(lane)) {
        report(Kind.DIVERGENT_READ, "%s instead of %s".formatted(read, expected));
      }
    }
  }

  private void checkCopies(String source, String copy) {
    for (Name name : stored.keySet()) {
      if (name.topic().equals(source) && !stored.containsKey(new Name(copy, name.value()))) {
        report(Kind.NOT_COPIED, stored.get(name).toString());
      }
    }
  }

  /** No answer is below one that had been given before its question was asked. */
  private void checkSeries(List<Sighting> series) {
    var byAnswer = series.stream().sorted(comparingLong(Sighting::answeredAt)).toList();
    Sighting highest = null;
    int known = 0;
    for (Sighting next : series.stream().sorted(comparingLong(Sighting::askedAt)).toList()) {
      for (;
          known < byAnswer.size() && byAnswer.get(known).answeredAt() < next.askedAt();
          known++) {
        if (highest == null || byAnswer.get(known).offset() > highest.offset()) {
          highest = byAnswer.get(known);
        }
      }
      if (highest != null && next.offset() < highest.offset()) {
        report(Kind.OFFSET_WENT_BACK, "%s after %s".formatted(next, highest));
      }
    }
  }

  private void report(Kind kind, String detail) {
    violations.add(new Violation(kind, detail));
  }
}
