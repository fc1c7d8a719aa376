package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.HeapBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns the log's entries into images, and tells the listeners. The controller's executor owns it;
 * any thread may read {@link #image} and {@link #sequence}.
 */
final class Replay {
  private final MetadataLog log;
  private final List<MetadataListener> listeners = new ArrayList<>();
  private final HeapBudget heap = new HeapBudget(Runtime.getRuntime().maxMemory());
  private final EntryParts parts = new EntryParts();
  private final TreeMap<Long, CompletableFuture<Void>> awaited = new TreeMap<>();
  private SnapshotSchedule snapshots;
  private boolean broken;
  private volatile MetadataImage image;
  private volatile long sequence;

  Replay(MetadataLog log, MetadataImage image, SnapshotSchedule snapshots) {
    this.log = log;
    this.image = image;
    this.snapshots = snapshots;
    heap.add(HeapShares.chargeOf(image, heap));
  }

  HeapBudget heap() {
    return heap;
  }

  MetadataImage image() {
    return image;
  }

  /** Of the last entry that {@link #image} accounts for. */
  long sequence() {
    return sequence;
  }

  boolean isMidway() {
    return parts.isMidway();
  }

  void subscribe(MetadataListener listener) {
    listeners.add(listener);
    listener.onChange(image, image.topics(), List.of());
  }

  /** Completes once the image accounts for an entry. */
  CompletableFuture<Void> reach(long wanted) {
    return wanted <= sequence
        ? CompletableFuture.allOf()
        : awaited.computeIfAbsent(wanted, key -> new CompletableFuture<>());
  }

  /** Applies an entry; {@code own} is the draft of its decision, if that was made here. */
  void entry(long entrySequence, ByteBuffer entry, @Nullable ImageDraft own) {
    if (broken) {
      return;
    }
    ByteBuffer records = parts.add(entry);
    if (records == null) {
      advanceTo(entrySequence);
      return;
    }
    int sizeBytes = records.remaining();
    ImageDraft draft = own != null ? own : apply(image, records);
    snapshots.count(sizeBytes, draft.partitionsRevisited());
    publish(entrySequence, draft.image(), draft.changedTopics(), draft.deletedTopics());
  }

  void snapshot(long snapshotSequence, ByteBuffer snapshot) {
    if (broken) {
      return;
    }
    parts.clear();
    snapshots = new SnapshotSchedule(snapshot.remaining());
    BrokerConfig file = image.brokerConfig().withOverrides(Map.of(), Map.of());
    MetadataImage next = apply(MetadataImage.empty(image.clusterId(), file), snapshot).image();
    publish(
        snapshotSequence,
        next,
        next.topics().stream().filter(topic -> !topic.equals(image.topic(topic.id()))).toList(),
        image.topics().stream().filter(topic -> next.topic(topic.id()) == null).toList());
  }

  private ImageDraft apply(MetadataImage base, ByteBuffer records) {
    try {
      var draft = new ImageDraft(base);
      for (MetadataRecord record : RecordCodec.decode(records)) {
        draft.apply(record);
      }
      return draft;
    } catch (IOException | RuntimeException e) {
      broken = true; // Later entries build on this one.
      throw new AssertionError("Cannot apply the metadata after entry " + sequence + ": " + e, e);
    }
  }

  private void publish(
      long nextSequence, MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    try {
      for (MetadataListener listener : listeners) {
        listener.onChange(next, changed, deleted);
      }
    } catch (RuntimeException e) {
      throw new AssertionError("A metadata listener failed", e);
    } finally {
      heap.add(HeapShares.chargeOf(next, heap) - HeapShares.chargeOf(image, heap));
      image = next; // It is in the log, so later decisions must build on it whatever happened.
      advanceTo(nextSequence);
    }
  }

  private void advanceTo(long next) {
    sequence = next;
    while (!awaited.isEmpty() && awaited.firstKey() <= next) {
      awaited.pollFirstEntry().getValue().complete(null);
    }
  }

  void compactIfDue() {
    if (snapshots.isDue() && !parts.isMidway() && !broken) {
      byte[] snapshot = RecordCodec.encode(image.snapshot());
      snapshots = new SnapshotSchedule(snapshot.length);
      log.compact(sequence, snapshot);
    }
  }
}
