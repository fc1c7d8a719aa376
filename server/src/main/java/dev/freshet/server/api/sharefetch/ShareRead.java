package dev.freshet.server.api.sharefetch;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.share.Acquired;
import dev.freshet.server.share.DeliveryRules;
import dev.freshet.server.share.Demand;
import dev.freshet.server.share.SharePartition;
import dev.freshet.server.share.Stretch;
import dev.freshet.storage.log.LogEnd;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the partitions of a ShareFetch that have records to give. It reads batch headers
 * without a lock, acquires what is still available among them, and sends only the batches that hold
 * those records.
 */
final class ShareRead {
  /** Less than this is cheaper to copy into the answer than to send from its file. */
  private static final int MIN_SLICE_BYTES = 32 * 1024;

  /** Bounds the files that one answer keeps open, and the memory that it takes. */
  private static final int MAX_LOANS = 64;

  /** A read lists the aborted transactions of all its bytes, however few of them are acquired. */
  private static final int MAX_READ_COMMITTED_BYTES = 1024 * 1024;

  private final Visit visit;
  private final Terms terms;
  private final boolean prefetch;
  private Demand demand;
  private int sizeBytes;
  private int loans;

  /** With {@code prefetch}, it also waits for the pages that the event loop will send. */
  ShareRead(Visit visit, Terms terms, boolean prefetch) {
    this.visit = visit;
    this.terms = terms;
    this.prefetch = prefetch;
    demand = terms.demand();
  }

  /**
   * Gives the sources their loans or errors.
   *
   * @param atOnce whether to take less than the request's least number of bytes
   * @return whether it met batches: if it got no records, others were quicker or there were none to
   *     deliver, and the next pass begins further on
   */
  boolean from(List<Source> ready, boolean atOnce) {
    if (!atOnce && terms.minBytes() > 1 && !hasMinBytes(ready)) {
      return false;
    }
    boolean metBatches = false;
    for (Source source : ready) {
      if (demand.maxRecords() <= 0 || sizeBytes >= terms.maxBytes() || loans == MAX_LOANS) {
        break;
      }
      SharePartition share = requireNonNull(source.share);
      try {
        metBatches |= read(source, share);
      } catch (IOException e) {
        source.error = failure(share.partition(), e);
      }
    }
    return metBatches;
  }

  private boolean hasMinBytes(List<Source> ready) {
    long foundBytes = 0;
    for (Source source : ready) {
      SharePartition share = requireNonNull(source.share);
      Stretch next = share.next(1, visit.rules());
      var limit = new ReadLimit(terms.minBytes(), true);
      try (LogSlice slice = next == null ? null : slice(share, next, limit, null)) {
        foundBytes += slice == null ? 0 : slice.sizeBytes();
        if (foundBytes >= terms.minBytes() || (slice != null && slice.hasLaterSegments())) {
          return true;
        }
      } catch (IOException e) {
        return true; // The read will report it.
      }
    }
    return false;
  }

  private @Nullable LogSlice slice(
      SharePartition share,
      Stretch next,
      ReadLimit limit,
      @Nullable List<AbortedTransaction> aborted)
      throws IOException {
    Partition partition = share.partition();
    LogEnd bound = visit.rules().boundOf(partition.log());
    return partition.reader().slice(next.firstOffset(), bound, limit, aborted);
  }

  private boolean read(Source source, SharePartition share) throws IOException {
    DeliveryRules rules = visit.rules();
    Stretch next = share.next(demand.maxRecords(), rules);
    int roomBytes = terms.maxBytes() - sizeBytes;
    var limit =
        new ReadLimit(
            rules.readCommitted() ? Math.min(roomBytes, MAX_READ_COMMITTED_BYTES) : roomBytes,
            loans == 0);
    List<AbortedTransaction> aborted = new ArrayList<>(0);
    LogSlice slice =
        next == null ? null : slice(share, next, limit, rules.readCommitted() ? aborted : null);
    if (next == null || slice == null) {
      return false;
    }
    try {
      var batches = new SliceBatches(slice, next, aborted);
      List<Acquired> ranges =
          share.acquire(visit.holder(), next.firstOffset(), batches.all(), demand, rules);
      if (!ranges.isEmpty()) {
        slice = batches.holding(ranges);
        source.loan = lend(share, ranges, slice);
      }
      return !batches.all().isEmpty();
    } finally {
      if (source.loan == null || !(source.loan.records() instanceof SlicedRecords)) {
        slice.close();
      }
    }
  }

  private Loan lend(SharePartition share, List<Acquired> ranges, LogSlice slice)
      throws IOException {
    BaseRecords records;
    try {
      if (slice.sizeBytes() >= MIN_SLICE_BYTES && slice.channel().isPresent()) {
        if (prefetch) {
          slice.prefetch();
        }
        records = new SlicedRecords(slice);
      } else {
        records = MemoryRecords.readableRecords(slice.copy());
      }
    } catch (IOException e) {
      share.takeBack(visit.holder(), ranges);
      throw e;
    }
    loans++;
    sizeBytes += slice.sizeBytes();
    demand = demand.less(ranges.stream().mapToInt(Acquired::size).sum());
    return new Loan(visit, share, ranges, records);
  }

  private Errors failure(Partition partition, IOException cause) {
    if (partition.log().isOnline()) {
      visit.desk().faults().warn("Cannot read " + partition.log().id().name() + ": " + cause);
    }
    return partition.storageError();
  }
}
