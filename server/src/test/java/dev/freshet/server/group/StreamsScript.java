package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.record.StreamsMember.Endpoint;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.streams.StreamsAnswer;
import dev.freshet.server.group.streams.StreamsAnswer.Orders;
import dev.freshet.server.group.streams.StreamsAnswer.Refused;
import dev.freshet.server.group.streams.StreamsGroupDescription;
import dev.freshet.server.group.streams.StreamsHeartbeat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;

/**
 * What tests of streams groups share. By default the application counts "orders", in four tasks.
 */
abstract class StreamsScript extends GroupScript {
  static final String CHANGELOG = "counts-changelog";

  Topology topology =
      new Topology(
          0,
          List.of(
              new Subtopology(
                  "0",
                  List.of("orders"),
                  List.of(new InternalTopic(CHANGELOG, 0, (short) 0, Map.of())),
                  List.of(),
                  List.of(),
                  List.of())));

  final List<StreamThread> threads = new ArrayList<>();
  private final Map<String, String> configs = new HashMap<>();
  private int lastThread;

  @BeforeEach
  void prepareApplication() {
    createTopic(CHANGELOG);
    configure("streams.initial.rebalance.delay.ms", 0);
  }

  void configure(String name, Object value) {
    configs.put(name, value.toString());
    view = view.withConfigs(Map.copyOf(configs));
  }

  /** A member that has yet to send anything. */
  StreamThread thread(String processId) {
    var thread = new StreamThread("thread-" + ++lastThread, processId);
    threads.add(thread);
    return thread;
  }

  /** Has all threads call and obey, for as many rounds as any handover takes. */
  void settle() {
    for (int round = 0; round < 6; round++) {
      for (StreamThread thread : threads) {
        thread.heartbeat();
        thread.obey();
        assertNoTaskRunsTwice();
      }
    }
  }

  void assertNoTaskRunsTwice() {
    assertThat(threads.stream().flatMap(thread -> thread.running.active().stream()))
        .as("active tasks")
        .doesNotHaveDuplicates();
    assertThat(
            threads.stream()
                .flatMap(
                    thread ->
                        thread.running.stream()
                            .distinct()
                            .map(task -> task + " in " + thread.processId)))
        .as("copies")
        .doesNotHaveDuplicates();
  }

  StreamsGroupDescription described() {
    return now(new StreamsGroupCoordinator(groups).describe(GROUP));
  }

  static Set<TaskId> tasks(int... partitions) {
    return IntStream.of(partitions)
        .mapToObj(index -> new TaskId("0", index))
        .collect(Collectors.toSet());
  }

  /** A member that starts new tasks at once, and stops others only when it obeys. */
  final class StreamThread {
    final String id;
    String processId;
    String instanceId;
    Endpoint endpoint;
    Map<String, String> tags = Map.of();
    Map<TaskId, Long> offsets;
    boolean shutdown;
    int epoch;
    int directoryEpoch = -1;
    long renewedAtMs;
    Tasks told = Tasks.NONE;
    Tasks running = Tasks.NONE;
    private Tasks reported;

    StreamThread(String id, String processId) {
      this.id = id;
      this.processId = processId;
    }

    /** Sends a heartbeat that must be taken. */
    Orders heartbeat() {
      StreamsAnswer answer = send(epoch);
      assertThat(answer).isInstanceOf(Orders.class);
      return take((Orders) answer);
    }

    Orders take(Orders orders) {
      epoch = orders.epoch();
      directoryEpoch = orders.directoryEpoch();
      renewedAtMs = clock.monotonicMs();
      if (orders.tasks() != null) {
        told = orders.tasks();
        Set<TaskId> standby = union(running.standby(), told.standby());
        standby.removeAll(told.active());
        running = new Tasks(union(running.active(), told.active()), standby);
      }
      return orders;
    }

    void obey() {
      running = told;
    }

    /** Sends a heartbeat whose answer is lost. */
    void heartbeatInVain() {
      send(epoch);
      reported = null;
    }

    Errors refusal() {
      return send(epoch) instanceof Refused refused ? refused.error() : Errors.NONE;
    }

    void giveUp() {
      epoch = 0;
      told = Tasks.NONE;
      obey();
    }

    StreamsAnswer leave(int leavingEpoch) {
      giveUp();
      threads.remove(this);
      return send(leavingEpoch);
    }

    StreamsAnswer send(int claimedEpoch) {
      boolean joins = claimedEpoch == 0;
      var request =
          new StreamsHeartbeat(
              GROUP,
              id,
              claimedEpoch,
              new StreamsHeartbeat.Profile(
                  instanceId,
                  null,
                  "client",
                  "/host",
                  joins ? REBALANCE_MS : -1,
                  processId,
                  joins ? endpoint : null,
                  joins ? tags : null),
              joins ? topology : null,
              joins || !running.equals(reported) ? running : null,
              offsets,
              null,
              shutdown,
              directoryEpoch);
      reported = running;
      try {
        request.check();
      } catch (Refusal e) {
        return new Refused(e.error, e.getMessage());
      }
      return now(new StreamsGroupCoordinator(groups).heartbeat(request));
    }

    Errors commit(int claimedEpoch, int partition) {
      var request =
          new CommitRequest(
              GROUP,
              new MemberClaim(id, instanceId, claimedEpoch),
              -1,
              List.of(entry("orders", partition, 7, "")));
      return now(groups.commitOffsets(request)).error();
    }

    private static Set<TaskId> union(Set<TaskId> some, Set<TaskId> others) {
      Set<TaskId> all = new HashSet<>(some);
      all.addAll(others);
      return all;
    }
  }
}
