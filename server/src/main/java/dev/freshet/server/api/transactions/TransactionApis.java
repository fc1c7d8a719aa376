package dev.freshet.server.api.transactions;

import dev.freshet.server.api.Api;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.transaction.MarkerChannel;
import dev.freshet.server.transaction.TransactionCoordinator;
import java.util.List;
import java.util.function.Supplier;

/** The rows of the API table for producer ids and transactions. */
public final class TransactionApis {
  private TransactionApis() {}

  /** The rows, given the way to this broker's own partitions. */
  public static List<Api<?>> of(
      TransactionCoordinator transactions,
      GroupCoordinator groups,
      MarkerChannel localMarkers,
      Supplier<MetadataImage> image,
      Environment environment) {
    return List.of(
        new InitProducerIdHandler(transactions).api(),
        new AddPartitionsToTxnHandler(transactions, image).api(),
        new AddOffsetsToTxnHandler(transactions, image).api(),
        new EndTxnHandler(transactions).api(),
        new WriteTxnMarkersHandler(localMarkers).api(),
        new TxnOffsetCommitHandler(groups, transactions.gate(), image).api(),
        new DescribeTransactionsHandler(transactions).api(),
        new ListTransactionsHandler(transactions, environment).api());
  }
}
