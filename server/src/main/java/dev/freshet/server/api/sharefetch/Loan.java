package dev.freshet.server.api.sharefetch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.share.Acquired;
import dev.freshet.server.share.SharePartition;
import dev.freshet.server.share.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.jspecify.annotations.Nullable;

/** Records that are locked for a member and have yet to leave. The event loop owns it. */
final class Loan {
  private final Visit visit;
  private final SharePartition share;
  private final List<Acquired> ranges;
  private final BaseRecords records;
  private CompletableFuture<Boolean> verified = completedFuture(false);
  private boolean settled;

  Loan(Visit visit, SharePartition share, List<Acquired> ranges, BaseRecords records) {
    this.visit = visit;
    this.share = share;
    this.ranges = ranges;
    this.records = records;
  }

  SharePartition share() {
    return share;
  }

  List<Acquired> ranges() {
    return ranges;
  }

  BaseRecords records() {
    return records;
  }

  /** Has the coordinator vouch for the share partition, unless it does by taking a write. */
  CompletableFuture<Boolean> verify(@Nullable CompletableFuture<Verdict> write) {
    verified =
        write == null
            ? share.verify()
            : write.thenCompose(
                verdict -> verdict.error() == Errors.NONE ? completedFuture(true) : share.verify());
    return verified;
  }

  /** Once it is verified: whether the records may leave. If not, they are taken back. */
  boolean handOver() {
    if (!settled
        && verified.join()
        && visit.desk().sessions().lend(visit.session(), share)
        && share.handOver(visit.holder(), ranges, visit.rules())) {
      settled = true;
      return true;
    }
    takeBack();
    return false;
  }

  void takeBack() {
    if (!settled) {
      settled = true;
      share.takeBack(visit.holder(), ranges);
      if (records instanceof SlicedRecords sliced) {
        sliced.close();
      }
    }
  }
}
