package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;

/** A broker process as a user would run it, with waits that are fine enough to be timed. */
final class Node {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final long MIN_PAUSE_NANOS = 2_000_000;

  /** Those of Kafka's own start script. */
  private static final List<String> KAFKA_COLLECTOR_OPTIONS =
      List.of(
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:+ExplicitGCInvokesConcurrent",
          "-XX:MaxInlineLevel=15");

  private final BrokerProcess process;
  private final List<String> jvmOptions = new ArrayList<>();
  private Admin admin;
  private int topicCount;

  Node(BrokerProcess process, Map<String, String> settings) {
    this.process = process;
    // Otherwise a deleted topic stays on disk, and in the page cache, for a minute.
    process.set("log.segment.delete.delay.ms", 100);
    process.set("log.initial.task.delay.ms", 100);
    settings.forEach(process::set);
    if (process.kind() == BrokerKind.KAFKA) {
      addJvmOptions(KAFKA_COLLECTOR_OPTIONS);
      setKafkaHeap("1g");
    } else {
      addJvmOptions(List.of(Machine.extraFreshetOptions()));
    }
  }

  void limit(int openFiles, int heapMegabytes) {
    process.commandPrefix("prlimit", "--nofile=" + openFiles);
    if (process.kind() == BrokerKind.KAFKA) {
      setKafkaHeap(heapMegabytes + "m");
    } else {
      process.environment("FRESHET_HEAP_OPTS", "-Xmx" + heapMegabytes + "m");
    }
  }

  /** Of two that set the same thing, the later counts. */
  void addJvmOptions(List<String> options) {
    jvmOptions.addAll(options);
    process.jvmOptions(jvmOptions.toArray(String[]::new));
  }

  void addTlsListener(int port) {
    process.set(
        "listeners",
        "PLAINTEXT://%s,CONTROLLER://%s,SSL://%s:%d"
            .formatted(process.bootstrap(), process.controllerAddress(), BrokerProcess.HOST, port));
    process.set(
        "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL");
  }

  void setEnvironment(String name, String value) {
    process.environment(name, value);
  }

  /** Returns when the broker has answered a Metadata request. */
  void start() throws Exception {
    process.launch();
    awaitThat("the first answer", this::answers);
    System.err.println("        " + this + " runs as process " + process.pid());
  }

  void stop() throws Exception {
    closeAdmin();
    process.stop();
    Machine.settleDisk();
  }

  void kill() {
    closeAdmin();
    process.kill();
  }

  /** Returns when every partition answers. */
  LoadTopic createTopic(int partitions, Map<String, String> config) throws Exception {
    String name = "topic" + topicCount++;
    var created =
        admin().createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(config)));
    var topic = new LoadTopic(name, created.topicId(name).get(), partitions);
    awaitEndOffsets(topic);
    return topic;
  }

  /** Returns when the topic's files are gone, so that they cannot disturb what is measured next. */
  void deleteTopic(LoadTopic topic) throws Exception {
    admin().deleteTopics(List.of(topic.name())).all().get();
    awaitRemoval(topic);
  }

  void awaitRemoval(LoadTopic topic) throws Exception {
    awaitThat(
        "the removal of a deleted topic's folders",
        () -> {
          try (var folders = Files.newDirectoryStream(logDir(), topic.name() + "-*")) {
            return !folders.iterator().hasNext();
          }
        });
    Machine.settleDisk();
  }

  /** Sets a topic's setting, or with a null value gives it back its default. */
  void overrideTopicSetting(String topic, String key, String value) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var change =
        new AlterConfigOp(new ConfigEntry(key, value), value == null ? OpType.DELETE : OpType.SET);
    admin().incrementalAlterConfigs(Map.of(resource, List.of(change))).all().get();
    awaitThat(
        "the change of " + key,
        () -> {
          ConfigEntry entry =
              admin().describeConfigs(List.of(resource)).all().get().get(resource).get(key);
          boolean overridden = entry.source() == ConfigSource.DYNAMIC_TOPIC_CONFIG;
          return Objects.equals(overridden ? entry.value() : null, value);
        });
  }

  /** Returns the end offsets as soon as every partition gives one. */
  long[] awaitEndOffsets(LoadTopic topic) throws Exception {
    var offsets = new AtomicReference<long[]>();
    try (var client = new DirectClient(address())) {
      awaitThat(
          "an answer from every partition",
          () -> {
            try {
              offsets.set(client.endOffsets(topic));
              return true;
            } catch (RetriableException notYet) {
              return false;
            }
          });
    }
    return offsets.get();
  }

  /** Pauses for a fiftieth of the time waited so far: precise, yet little load on the broker. */
  void awaitThat(String event, Callable<Boolean> hasHappened) throws Exception {
    var waited = new Stopwatch();
    while (!hasHappened.call()) {
      if (!process.isAlive() || !waited.isWithin(PATIENCE)) {
        throw new AssertionError(process.kind() + " exited or took too long before " + event);
      }
      LockSupport.parkNanos(Math.max(MIN_PAUSE_NANOS, waited.nanos() / 50));
    }
  }

  InetSocketAddress address() {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), process.port());
  }

  String bootstrapServers() {
    return process.bootstrap();
  }

  Path logDir() {
    return process.dataDir();
  }

  Usage usage() {
    return new Usage(process.pid());
  }

  Holdings holdings() {
    return new Holdings(process.pid());
  }

  String log() {
    return process.log();
  }

  /** Kills the broker and deletes its data. */
  void discard() throws Exception {
    closeAdmin();
    process.close();
    Machine.settleDisk();
  }

  @Override
  public String toString() {
    return process.kind() + " at " + process.bootstrap();
  }

  private void setKafkaHeap(String size) {
    addJvmOptions(List.of("-Xms" + size, "-Xmx" + size));
  }

  private boolean answers() {
    try (var client = new DirectClient(address())) {
      client.metadata();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  Admin admin() {
    if (admin == null) {
      admin = process.admin();
    }
    return admin;
  }

  private void closeAdmin() {
    if (admin != null) {
      admin.close(Duration.ZERO);
      admin = null;
    }
  }
}
