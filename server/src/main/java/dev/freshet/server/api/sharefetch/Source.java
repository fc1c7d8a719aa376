package dev.freshet.server.api.sharefetch;

import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.share.SharePartition;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One partition of a ShareFetch. The event loop owns it, and lends it to a read. */
final class Source {
  final PartitionId id;
  Errors error = Errors.NONE;
  @Nullable SharePartition share;
  @Nullable Loan loan;

  Source(PartitionId id) {
    this.id = id;
  }

  static List<Loan> loansOf(List<Source> sources) {
    List<Loan> loans = new ArrayList<>();
    for (Source source : sources) {
      if (source.loan != null) {
        loans.add(source.loan);
      }
    }
    return loans;
  }

  /**
   * Finds the share partition anew if need be; null if there is an error instead, or no room for it
   * yet.
   */
  @Nullable SharePartition refresh(Visit visit) {
    if (error == Errors.NONE) {
      error = visit.check(id);
    }
    if (error != Errors.NONE) {
      return null;
    }
    if (share == null
        || share.ending() == Errors.FENCED_STATE_EPOCH
        || share.partition().isOver()) {
      Partition partition = visit.desk().partitions().get(id.topicId(), id.index());
      if (partition == null) {
        error = Errors.NOT_LEADER_OR_FOLLOWER;
        return null;
      }
      share = visit.desk().shares().open(visit.keyOf(id), partition);
    }
    return share;
  }

  /**
   * What the member is told. Clients give up on an error that they do not expect here, so a state
   * that cannot be reached just yields no records.
   */
  Errors outcome() {
    Errors ending = share == null ? Errors.NONE : share.ending();
    return error != Errors.NONE
        ? error
        : switch (ending) {
          case FENCED_LEADER_EPOCH -> Errors.NOT_LEADER_OR_FOLLOWER;
          case UNKNOWN_TOPIC_OR_PARTITION, KAFKA_STORAGE_ERROR -> ending;
          default -> Errors.NONE;
        };
  }
}
