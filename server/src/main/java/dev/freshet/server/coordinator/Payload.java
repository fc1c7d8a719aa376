package dev.freshet.server.coordinator;

import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one batch of a coordinator's log holds. */
public sealed interface Payload {
  /**
   * Records of the state machine.
   *
   * @param producer in whose open transaction they are, if in any
   */
  record Records(List<EncodedRecord> records, @Nullable Producer producer) implements Payload {}

  /** The marker of a transaction. */
  record End(TransactionEnd end) implements Payload {}
}
