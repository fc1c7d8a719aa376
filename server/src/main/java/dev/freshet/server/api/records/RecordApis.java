package dev.freshet.server.api.records;

import dev.freshet.server.api.Api;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.storage.batch.BatchValidator;
import dev.freshet.storage.folder.LogStore;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.slf4j.LoggerFactory;

/** The rows of this package in the table of APIs. */
public final class RecordApis {
  private RecordApis() {}

  /** The rows, given the pool on which handlers may block and a source of fetch session ids. */
  public static List<Api<?>> of(
      Partitions partitions,
      LogStore store,
      PartitionTools tools,
      TransactionGate transactions,
      Supplier<MetadataImage> image,
      Executor ioPool,
      RandomGenerator random) {
    BrokerConfig config = image.get().brokerConfig();
    Clock clock = tools.clock();
    RareLog faults = new RareLog(LoggerFactory.getLogger(RecordApis.class), clock);
    BatchValidator validator = new BatchValidator(tools.decompressors());
    int maxDecompressedBytes = config.get(BrokerSettings.FRESHET_BATCH_MAX_DECOMPRESSED_BYTES);
    FetchSessions sessions =
        new FetchSessions(
            config.get(BrokerSettings.MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS), clock, random);
    var followers = new FollowerFetches(image, clock);
    var reader =
        new FetchReader(partitions, followers, new ReadReplicas(image), store.files(), faults);
    return List.of(
        new ProduceHandler(
                partitions,
                image,
                new ProduceTools(
                    validator, transactions, maxDecompressedBytes, ioPool, clock, faults))
            .api(),
        new FetchHandler(sessions, reader, followers, image, ioPool, clock).api(),
        new ListOffsetsHandler(partitions, ioPool, faults).api(),
        new OffsetForLeaderEpochHandler(partitions).api(),
        new DeleteRecordsHandler(partitions, store, ioPool, faults).api(),
        new DescribeLogDirsHandler(partitions, store, ioPool).api(),
        new DescribeProducersHandler(partitions).api());
  }
}
