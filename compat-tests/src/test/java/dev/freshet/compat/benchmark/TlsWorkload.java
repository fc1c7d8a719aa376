package dev.freshet.compat.benchmark;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Port;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.security.Identity;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Produce and fetch over mutual TLS, as a user whom ACLs allow it. Topics are prepared and checked
 * through a plaintext listener.
 */
final class TlsWorkload {
  private static final int CONNECTIONS = 4;
  private static final int IN_FLIGHT = 5;
  private static final int OTHER_USERS = 100;
  private static final long MAX_PRODUCED_BYTES = 2_000_000_000L;
  private static final long FETCHED_LOG_BYTES = 256_000_000;

  /** In an answer about one partition, after its length. */
  private static final int ERROR_POSITION = 27;

  private final Identity authority = Identity.authority("benchmark");
  private final SSLContext context = authority.clientContext(authority.issue("CN=load"));
  private final MemoryRecords batch = JsonRecords.fullBatch();
  private final Node node;
  private final int port;
  private final long logBytes;

  private TlsWorkload(Trials trials, BrokerKind broker) throws Exception {
    logBytes = trials.options().scaled(FETCHED_LOG_BYTES);
    var settings = new HashMap<String, String>();
    authority.issueBroker().asKeyStore().forEach((key, text) -> settings.put(key, (String) text));
    authority.asTrustStore().forEach((key, text) -> settings.put(key, (String) text));
    settings.put("ssl.client.auth", "required");
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    settings.put("super.users", "User:ANONYMOUS");
    node = trials.nodes().prepare(broker, settings);
    try (Port reserved = Port.reserve()) {
      port = reserved.number();
      node.addTlsListener(port);
      node.start();
    }
    allowLoad(node.admin());
  }

  static void run(Trials trials) throws Exception {
    Options options = trials.options();
    var workloads = new EnumMap<BrokerKind, TlsWorkload>(BrokerKind.class);
    for (BrokerKind broker : trials.brokers()) {
      var workload = new TlsWorkload(trials, broker);
      workloads.put(broker, workload);
      trials.warmUp(
          workload.node,
          (node, flush, time) -> workload.measure(time),
          List.of(Flush.NEVER),
          options.warmUpTime());
    }
    trials.inRounds(broker -> workloads.get(broker).measure(options.measuringTime()));
  }

  private void allowLoad(Admin admin) throws Exception {
    var topics = new ResourcePattern(ResourceType.TOPIC, "topic", PatternType.PREFIXED);
    var acls = new ArrayList<AclBinding>();
    for (int other = 0; other <= OTHER_USERS; other++) {
      String user = other == OTHER_USERS ? "User:CN=load" : "User:other" + other;
      for (AclOperation operation : List.of(AclOperation.READ, AclOperation.WRITE)) {
        acls.add(new AclBinding(topics, new AccessControlEntry(user, "*", operation, ALLOW)));
      }
    }
    admin.createAcls(acls).all().get(); // They are in force before any topic that is made later.
  }

  private List<Figure> measure(Duration time) throws Exception {
    var figures = new ArrayList<Figure>();
    LoadTopic written = node.createTopic(CONNECTIONS, Flush.NEVER.topicConfig());
    long bytes =
        inParallel(
            "Produce 16 KiB, neither syncs",
            (client, partition) -> produce(client, written, partition, time),
            figures);
    assertThat(LongStream.of(node.awaitEndOffsets(written)).sum())
        .as("records stored")
        .isEqualTo(bytes / batch.sizeInBytes() * JsonRecords.PER_FULL_BATCH);
    node.deleteTopic(written);

    LoadTopic read = node.createTopic(CONNECTIONS, Flush.NEVER.topicConfig());
    long[] ends = ProduceLoad.fill(node.address(), read, logBytes);
    Machine.settleDisk();
    inParallel(
        "Fetch cached data",
        (client, partition) -> fetch(client, read, partition, ends[partition], time),
        figures);
    node.deleteTopic(read);
    return figures;
  }

  /**
   * Runs a load on a connection for each partition, and gives the bytes of records that it moved.
   */
  private long inParallel(
      String name, ToLongBiFunction<RawClient, Integer> load, List<Figure> figures)
      throws Exception {
    var clients = new ArrayList<RawClient>();
    ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
    try {
      var tasks = new ArrayList<Callable<Long>>();
      for (int i = 0; i < CONNECTIONS; i++) {
        int partition = i;
        clients.add(connect());
        tasks.add(() -> load.applyAsLong(clients.get(partition), partition));
      }
      long cpuNanos = node.usage().cpuNanos();
      var elapsed = new Stopwatch();
      long bytes = 0;
      for (Future<Long> moved : threads.invokeAll(tasks)) {
        bytes += moved.get();
      }
      figures.add(new Figure(name + " (MB/s)", bytes / 1e6 / elapsed.seconds()));
      cpuNanos = node.usage().cpuNanos() - cpuNanos;
      figures.add(new Figure(name + " (CPU ms/GB)", cpuNanos / 1e6 / (bytes / 1e9)));
      return bytes;
    } finally {
      threads.shutdown();
      clients.forEach(RawClient::close);
    }
  }

  private RawClient connect() throws IOException {
    var client = new RawClient(context.getSocketFactory().createSocket(BrokerProcess.HOST, port));
    client.call(new ApiVersionsRequestData(), 0); // So that the handshake is not timed.
    return client;
  }

  private long produce(RawClient client, LoadTopic topic, int partition, Duration time) {
    byte[] request =
        Connection.frame(
            DirectClient.produceRequest(topic, IntStream.of(partition), batch),
            DirectClient.PRODUCE_VERSION);
    long maxRequests = MAX_PRODUCED_BYTES / CONNECTIONS / batch.sizeInBytes();
    var elapsed = new Stopwatch();
    long sent = 0;
    for (long answered = 0; answered == 0 || answered < sent; answered++) {
      while (sent < IN_FLIGHT
          || (sent - answered < IN_FLIGHT && sent < maxRequests && elapsed.isWithin(time))) {
        client.write(request);
        sent++;
      }
      DirectClient.check(client.readFrame().getShort(ERROR_POSITION));
    }
    return sent * batch.sizeInBytes();
  }

  private static long fetch(
      RawClient client, LoadTopic topic, int partition, long endOffset, Duration time) {
    var named = new Topic(topic.name(), topic.id());
    var elapsed = new Stopwatch();
    long bytes = 0;
    long offset = 0;
    do {
      var answer = client.fetch(named, partition, offset);
      DirectClient.check(answer.errorCode());
      for (RecordBatch fetched : ((MemoryRecords) answer.records()).batches()) {
        if (fetched.baseOffset() != offset) {
          throw new AssertionError("Expected offset " + offset + ", not " + fetched.baseOffset());
        }
        offset = fetched.nextOffset();
        bytes += fetched.sizeInBytes();
      }
      offset %= endOffset;
    } while (elapsed.isWithin(time));
    return bytes;
  }
}
