package dev.freshet.compat.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.DescribeQuorumRequest;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * Real processes that form one cluster. Node ids count from 1, and each {@link #node} can be
 * configured, started, stopped, killed, paused and wiped by itself.
 *
 * <pre>
 * &#64;RegisterExtension &#64;AutoClose // A failure then carries the end of every node's log.
 * final ClusterProcess cluster = ClusterProcess.create(3).set("min.insync.replicas", 2);
 *
 * cluster.start();
 * Topic topic = cluster.createTopic(1, 3, Map.of());
 * cluster.node(cluster.leaderOf(topic, 0)).kill();
 * </pre>
 */
public final class ClusterProcess implements AutoCloseable, TestExecutionExceptionHandler {
  /** A node's {@code process.roles}. */
  public enum Role {
    COMBINED("broker,controller"),
    BROKER("broker"),
    CONTROLLER("controller");

    private final String setting;

    Role(String setting) {
      this.setting = setting;
    }
  }

  private static final int LOG_TAIL_CHARS = 6_000;
  private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(20);

  private final BrokerKind kind;
  private final IntFunction<String> hosts;
  private final Uuid clusterId = Uuid.randomUuid();
  private final List<BrokerProcess> nodes = new CopyOnWriteArrayList<>();
  private final List<BrokerProcess> brokers = new CopyOnWriteArrayList<>();
  private final Map<String, Object> shared = new LinkedHashMap<>();

  private ClusterProcess(BrokerKind kind, List<Role> roles, IntFunction<String> hosts) {
    this.kind = kind;
    this.hosts = hosts;
    List<String> voters = new ArrayList<>();
    for (Role role : roles) {
      BrokerProcess node = add(role);
      if (role != Role.BROKER) {
        voters.add(node.nodeId() + "@" + node.controllerAddress());
      }
    }
    set("controller.quorum.voters", String.join(",", voters));
    set("offsets.topic.replication.factor", Math.min(3, brokers.size()));
    set("transaction.state.log.replication.factor", Math.min(3, brokers.size()));
    set("transaction.state.log.min.isr", Math.min(2, brokers.size()));
    set("share.coordinator.state.topic.replication.factor", Math.min(3, brokers.size()));
    set("share.coordinator.state.topic.min.isr", Math.min(2, brokers.size()));
  }

  /** So many combined nodes of the selected kind, not yet started. */
  public static ClusterProcess create(int size) {
    return create(BrokerKind.selected(), Collections.nCopies(size, Role.COMBINED));
  }

  /** One node for each role. Those with the controller's are the voters. */
  public static ClusterProcess create(BrokerKind kind, List<Role> roles) {
    return create(kind, roles, nodeId -> BrokerProcess.HOST);
  }

  /** As above, for nodes that do not listen on loopback. */
  public static ClusterProcess create(
      BrokerKind kind, List<Role> roles, IntFunction<String> hostOfNode) {
    return new ClusterProcess(kind, roles, hostOfNode);
  }

  /** One more node, with the settings that all share. It is neither started nor made a voter. */
  public BrokerProcess add(Role role) {
    int id = nodes.size() + 1;
    var node = BrokerProcess.create(kind, hosts.apply(id), clusterId);
    node.set("node.id", id).set("process.roles", role.setting);
    if (role == Role.BROKER) {
      node.set("listeners", "PLAINTEXT://" + node.bootstrap());
    } else if (role == Role.CONTROLLER) {
      node.set("listeners", "CONTROLLER://" + node.controllerAddress());
    }
    shared.forEach(node::set);
    nodes.add(node);
    if (role != Role.CONTROLLER) {
      brokers.add(node);
    }
    return node;
  }

  /** Sets a line of every node's server.properties, from its next start on. */
  public ClusterProcess set(String key, Object value) {
    shared.put(key, value);
    nodes.forEach(node -> node.set(key, value));
    return this;
  }

  public BrokerProcess node(int id) {
    return nodes.get(id - 1);
  }

  public List<BrokerProcess> nodes() {
    return List.copyOf(nodes);
  }

  /** Starts every node that is down, and waits until all brokers list each other. */
  public ClusterProcess start() {
    return start(nodes.stream().filter(node -> !node.isAlive()).toList());
  }

  /** Starts some nodes side by side, and waits until the brokers that run list each other. */
  public ClusterProcess start(List<BrokerProcess> chosen) {
    chosen.parallelStream().forEach(BrokerProcess::launch);
    return awaitBrokers();
  }

  /** Waits until the brokers that run list each other. No node may exit meanwhile. */
  public ClusterProcess awaitBrokers() {
    List<BrokerProcess> expected = nodes.stream().filter(BrokerProcess::isAlive).toList();
    await(
        BrokerProcess.PATIENCE,
        () -> {
          for (BrokerProcess node : expected) {
            if (!node.isAlive()) {
              throw new IllegalStateException("Node " + node.nodeId() + " exited");
            }
          }
          List<Integer> ids = running().stream().map(BrokerProcess::nodeId).toList();
          for (BrokerProcess broker : running()) {
            assertThat(metadata(broker).brokers().stream().map(MetadataResponseBroker::nodeId))
                .as("the brokers that node %d lists", broker.nodeId())
                .containsAll(ids);
          }
        });
    return this;
  }

  /** Creates a topic under a unique name, and waits until it is {@linkplain #awaitInSync whole}. */
  public Topic createTopic(int partitions, int replicas, Map<String, String> configs) {
    var topic = new NewTopic(Names.unique("topic"), partitions, (short) replicas);
    return createTopic(topic.configs(configs));
  }

  public Topic createTopic(NewTopic wanted) {
    try (var admin = admin()) {
      var created = admin.createTopics(List.of(wanted)).topicId(wanted.name());
      var topic =
          new Topic(wanted.name(), created.toCompletionStage().toCompletableFuture().join());
      await(
          () -> {
            for (BrokerProcess broker : running()) {
              assertThat(metadata(broker).topics().find(topic.name())).isNotNull();
            }
          });
      awaitInSync();
      return topic;
    }
  }

  /**
   * Waits until every broker that runs says that every partition has a leader, and all its replicas
   * that run in sync. None may be paused.
   */
  public void awaitInSync() {
    await(() -> running().forEach(broker -> assertInSync(metadata(broker))));
  }

  /** Waits until a partition is led by a broker that runs, and returns its id. */
  public int leaderOf(Topic topic, int partition) {
    var leader = new AtomicInteger();
    await(
        () -> {
          leader.set(describe(topic.name(), partition).leaderId());
          assertThat(running()).extracting(BrokerProcess::nodeId).contains(leader.get());
        });
    return leader.get();
  }

  /** A partition as the first broker that runs sees it now. */
  public MetadataResponsePartition describe(String topic, int partition) {
    return metadata(running().get(0)).topics().find(topic).partitions().stream()
        .filter(found -> found.partitionIndex() == partition)
        .findFirst()
        .orElseThrow();
  }

  /** Waits until a node that runs leads the controller quorum, and returns its id. */
  public int leadingController() {
    var leader = new AtomicInteger();
    var request =
        DescribeQuorumRequest.singletonRequest(new TopicPartition("__cluster_metadata", 0));
    await(
        () -> {
          DescribeQuorumResponseData answer = ask(running().get(0), request, 1);
          assertThat(answer.topics()).as("DescribeQuorum: %s", answer).isNotEmpty();
          var quorum = answer.topics().get(0).partitions().get(0);
          assertThat(quorum.errorCode()).isZero();
          assertThat(quorum.leaderId() > 0 && node(quorum.leaderId()).isAlive()).isTrue();
          leader.set(quorum.leaderId());
        });
    return leader.get();
  }

  /** What one broker says of all brokers and topics. */
  public MetadataResponseData metadata(BrokerProcess broker) {
    return ask(broker, new MetadataRequestData().setTopics(null), 12);
  }

  /** The addresses of all brokers. */
  public String bootstrap() {
    return brokers.stream().map(BrokerProcess::bootstrap).collect(joining(","));
  }

  public Map<String, Object> clientConfig(Map<String, ?> config) {
    var all = new HashMap<String, Object>(config);
    all.putIfAbsent("bootstrap.servers", bootstrap());
    return all;
  }

  public Admin admin() {
    return Admin.create(clientConfig(Map.of()));
  }

  public KafkaProducer<String, String> producer(Map<String, ?> config) {
    return node(1).producer(clientConfig(config));
  }

  public KafkaConsumer<String, String> consumer(Map<String, ?> config) {
    return node(1).consumer(clientConfig(config));
  }

  /** Repeats assertions until they pass. If they never do, the failure carries the logs. */
  public void await(ThrowingRunnable assertions) {
    await(Eventually.PATIENCE, assertions);
  }

  private void await(Duration patience, ThrowingRunnable assertions) {
    try {
      Eventually.holdsWithin(patience, assertions);
    } catch (RuntimeException e) {
      throw new AssertionError(e.getMessage() + "\n" + logs(), e);
    }
  }

  /** The end of every node's log. */
  public String logs() {
    var text = new StringBuilder();
    for (BrokerProcess node : nodes) {
      String log = node.log();
      text.append("--- node %d, %s\n".formatted(node.nodeId(), node.isAlive() ? "up" : "down"));
      text.append(log, Math.max(0, log.length() - LOG_TAIL_CHARS), log.length());
    }
    return text.toString();
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    failure.addSuppressed(new AssertionError("The nodes' logs:\n" + logs()));
    throw failure;
  }

  /** Kills the nodes and removes their files. */
  @Override
  public void close() {
    nodes.forEach(BrokerProcess::close);
  }

  private List<BrokerProcess> running() {
    return brokers.stream().filter(BrokerProcess::isAlive).toList();
  }

  private void assertInSync(MetadataResponseData metadata) {
    for (var topic : metadata.topics()) {
      for (var partition : topic.partitions()) {
        var up = partition.replicaNodes().stream().filter(id -> node(id).isAlive()).toList();
        if (!up.contains(partition.leaderId()) || !partition.isrNodes().containsAll(up)) {
          throw new AssertionError(topic.name() + " is not in sync: " + partition);
        }
      }
    }
  }

  /** A broker that does not answer fails an assertion, so that a wait goes on. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // The request decides the type of its answer.
  private static <R extends ApiMessage> R ask(
      BrokerProcess broker, ApiMessage request, int version) {
    try (var client = broker.connect().patience(ANSWER_PATIENCE)) {
      return client.call(request, version);
    } catch (UncheckedIOException e) {
      throw new AssertionError("Node " + broker.nodeId() + " does not answer", e);
    }
  }
}
