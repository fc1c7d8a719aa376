package dev.freshet.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.disk.Operation;
import dev.freshet.storage.simulation.Seeds;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.junit.jupiter.api.Test;

class ClusterSimulationTest {
  @Test
  void committedRecordsSurviveAnyFaultAndReplicasAgree() {
    var runs = new AtomicInteger();
    var committed = new AtomicInteger();
    Seeds.run(
        100,
        seed -> {
          try (var simulation = new ClusterSimulation(seed, sync -> false)) {
            simulation.run();
            runs.incrementAndGet();
            committed.addAndGet(simulation.committedCount());
          }
        });

    assertThat(committed.get() / runs.get()).as("records committed in a run").isGreaterThan(30);
  }

  @Test
  void replicasThatDoNotSyncAreCaught() {
    assertThat(firstFailure(sync -> sync.is(Operation.Kind.SYNC, ".log"), message -> {}))
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void followersThatDoNotTruncateByEpochAreCaught() {
    Consumer<ApiMessage> bug =
        message -> {
          if (message instanceof FetchRequestData request) {
            request
                .topics()
                .forEach(topic -> topic.partitions().forEach(each -> each.setLastFetchedEpoch(-1)));
          }
        };

    assertThat(firstFailure(sync -> false, bug)).isInstanceOf(AssertionError.class);
  }

  @Test
  void tombstonesThatGoBeforeAllReplicasHaveCleanedAreCaught() {
    Consumer<ApiMessage> bug =
        message -> {
          if (message instanceof FetchResponseData response) {
            response.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .forEach(
                    each -> {
                      each.unknownTaggedFields().clear();
                      CleanedOffsetField.write(each, Long.MAX_VALUE);
                    });
          }
        };

    assertThat(firstFailure(sync -> false, bug))
        .hasMessageContaining("[compacted]")
        .hasMessageContaining("key-");
  }

  private static Throwable firstFailure(
      Predicate<Operation> ignoredSyncs, Consumer<ApiMessage> bug) {
    return Seeds.firstFailure(
        300,
        seed -> {
          try (var simulation = new ClusterSimulation(seed, ignoredSyncs)) {
            simulation.cluster.network.tampering = bug;
            simulation.run();
          }
        });
  }
}
