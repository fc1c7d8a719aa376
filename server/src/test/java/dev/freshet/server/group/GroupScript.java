package dev.freshet.server.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.GroupTiming;
import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.MemoryLog;
import dev.freshet.server.coordinator.Payload;
import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.classic.JoinRequest;
import dev.freshet.server.group.classic.JoinResult;
import dev.freshet.server.group.classic.MemberProfile;
import dev.freshet.server.group.classic.SyncRequest;
import dev.freshet.server.group.classic.SyncResult;
import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.offsets.CommitResult;
import dev.freshet.server.group.offsets.FetchedOffsets;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** What tests of the group coordinator share: a broker's parts, by hand, and its clients' moves. */
abstract class GroupScript {
  static final String GROUP = "group";
  static final int SESSION_MS = 10_000;
  static final int REBALANCE_MS = 25_000;
  static final MemberClaim OUTSIDER = new MemberClaim("", null, -1);

  final ManualClock clock = new ManualClock();
  final ManualExecutor pool = new ManualExecutor();
  final ManualExecutor eventLoop = new ManualExecutor();
  final MemoryLog log = new MemoryLog();
  final Map<String, Uuid> topics = new HashMap<>();
  private final Map<String, String> settings = new HashMap<>();
  private final List<Throwable> fatal = new ArrayList<>();
  private long lastId;
  long heapBytes = Long.MAX_VALUE / 2;
  GroupCoordinator groups;
  FixedView view = new FixedView(Map.of(), Map.of(), new GroupTiming(SESSION_MS, 1000, 1000));

  @BeforeEach
  void start() {
    createTopic("orders");
    createTopic("payments");
    restartWith("group.initial.rebalance.delay.ms", 0);
  }

  @AfterEach
  void noInvariantBroke() {
    assertThat(fatal).isEmpty();
  }

  void restartWith(String setting, Object value) {
    settings.put(setting, value.toString());
    restart();
  }

  void restart() {
    if (groups != null) {
      groups.close();
    }
    try {
      groups =
          new GroupCoordinator(
              log,
              topics::get,
              () -> view,
              BrokerConfig.parse(settings),
              new Environment(
                  clock, pool, List.of(eventLoop), fatal::add, new HeapBudget(Long.MAX_VALUE)),
              () -> new UUID(0, ++lastId),
              heapBytes);
    } catch (ConfigException e) {
      throw new AssertionError(e);
    }
  }

  /** Keeps only the last record of each key, and tombstones only if asked to. */
  void compact(boolean keepTombstones) {
    Set<ByteBuffer> later = new HashSet<>();
    for (int i = log.batches.size() - 1; i >= 0; i--) {
      List<EncodedRecord> batch = new ArrayList<>(((Payload.Records) log.batches.get(i)).records());
      Collections.reverse(batch);
      batch.removeIf(
          record ->
              !later.add(ByteBuffer.wrap(record.key()))
                  || (record.value() == null && !keepTombstones));
      Collections.reverse(batch);
      log.batches.set(i, new Payload.Records(batch, null));
    }
  }

  void createTopic(String name) {
    createTopic(name, 4);
  }

  void createTopic(String name, int partitionCount) {
    topics.put(name, new Uuid(++lastId * 0x9E3779B97F4A7C15L, lastId));
    setPartitionCount(name, partitionCount);
  }

  void setPartitionCount(String name, int partitionCount) {
    view = view.with(name, new AssignableTopic(topics.get(name), partitionCount));
  }

  void deleteTopic(String name) {
    topics.remove(name);
    view = view.with(name, null);
  }

  /** Forms a stable group, led by the first. Each member is assigned its own id. */
  List<Client> stableGroup(Client... clients) {
    for (Client client : clients) {
      client.join();
    }
    if (clients.length > 1) {
      clients[0].join();
    }
    clients[0].assign(clients);
    for (Client client : clients) {
      client.sync();
      assertThat(client.assignment()).isEqualTo(client.id);
    }
    return List.of(clients);
  }

  /** Lets time pass while some members send a heartbeat every second. */
  void advanceWithHeartbeats(long ms, Client... alive) {
    for (long left = ms; left > 0; left -= 1000) {
      Stream.of(alive).forEach(Client::heartbeat);
      clock.advance(Math.min(left, 1000));
    }
  }

  String state() {
    return now(groups.describe(GROUP)).state();
  }

  List<String> memberIds() {
    return now(groups.describe(GROUP)).members().stream().map(StoredMember::id).toList();
  }

  CompletableFuture<CommitResult> commit(MemberClaim claim, String topic, long offset) {
    return groups.commitOffsets(
        new CommitRequest(GROUP, claim, -1, List.of(entry(topic, 0, offset, ""))));
  }

  CommitRequest.Entry entry(String topic, int partition, long offset, String metadata) {
    return new CommitRequest.Entry(topic, topics.get(topic), partition, offset, -1, metadata);
  }

  /** The group's offsets of partition 0, by topic. */
  Map<String, Long> offsets() {
    FetchedOffsets fetched = now(groups.fetchOffsets(GROUP, null, null));
    assertThat(fetched.error()).isEqualTo(Errors.NONE);
    Map<String, Long> offsets = new HashMap<>();
    fetched.offsets().forEach((name, offset) -> offsets.put(name.topic(), offset.offset()));
    return offsets;
  }

  static <T> T now(CompletableFuture<T> answer) {
    assertThat(answer).as("the answer").isDone();
    return answer.join();
  }

  /** A consumer of "orders", whose fields a test may change before it joins. */
  final class Client {
    String id = "";
    String instanceId;
    String clientId = "client";
    String protocolType = "consumer";
    List<String> protocols = List.of("range");
    byte[] metadata = {0, 0, 0, 0, 0, 1, 0, 6, 'o', 'r', 'd', 'e', 'r', 's', 0, 0, 0, 0};
    int sessionMs = SESSION_MS;
    int rebalanceMs = REBALANCE_MS;
    boolean modern = true;
    int generation = -1;
    CompletableFuture<JoinResult> joined;
    CompletableFuture<SyncResult> synced;

    Client instance(String instanceId) {
      this.instanceId = instanceId;
      return this;
    }

    Client supporting(String... names) {
      protocols = List.of(names);
      return this;
    }

    /** Joins, asking for an id first if it must. */
    Client join() {
      sendJoin();
      if (joined.isDone() && joined.join().error() == Errors.MEMBER_ID_REQUIRED) {
        sendJoin();
      }
      return this;
    }

    Client sendJoin() {
      Map<String, byte[]> offered = new LinkedHashMap<>();
      protocols.forEach(name -> offered.put(name, metadata));
      var profile =
          new MemberProfile(instanceId, clientId, "/host", sessionMs, rebalanceMs, offered);
      joined =
          groups
              .join(new JoinRequest(GROUP, id, protocolType, profile, modern, modern))
              .whenComplete(
                  (result, thrown) -> {
                    id = result.memberId().isEmpty() ? id : result.memberId();
                    generation = result.error() == Errors.NONE ? result.generation() : generation;
                  });
      return this;
    }

    void sync() {
      assign();
    }

    void assign(Client... members) {
      Map<String, byte[]> assignments = new HashMap<>();
      Stream.of(members).forEach(member -> assignments.put(member.id, member.id.getBytes(UTF_8)));
      synced = groups.sync(new SyncRequest(GROUP, claim(), null, null, assignments));
    }

    String assignment() {
      assertThat(now(synced).error()).isEqualTo(Errors.NONE);
      return new String(now(synced).assignment(), UTF_8);
    }

    Errors heartbeat() {
      return now(groups.heartbeat(GROUP, claim()));
    }

    Errors commit(String topic, long offset) {
      return now(GroupScript.this.commit(claim(), topic, offset)).error();
    }

    Errors leave() {
      return now(groups.leave(GROUP, List.of(claim()))).memberErrors().get(0);
    }

    MemberClaim claim() {
      return new MemberClaim(id, instanceId, generation);
    }
  }
}
