package dev.freshet.compat.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/**
 * One broker on loopback, with a port and a temporary folder that outlast its restarts.
 *
 * <p>The test that created it owns its settings and lifecycle; any thread may make clients.
 */
public final class BrokerProcess implements AutoCloseable {
  public static final String HOST = "127.0.0.1";
  public static final int NODE_ID = 1;

  /** Long enough for the launcher to build a stale checkout on a busy machine. */
  static final Duration PATIENCE = Duration.ofMinutes(5);

  private final BrokerKind kind;
  private final String host;
  private final Uuid clusterId;
  private final Path home;
  private final Port port = Port.reserve();
  private final Port controllerPort = Port.reserve();
  private final Properties properties = new Properties();
  private final Map<String, String> environment = new HashMap<>();
  private final Thread cleanUpAtExit = new Thread(this::discard);
  private List<String> jvmOptions;
  private List<String> commandPrefix = List.of();
  private boolean formatted;
  private volatile Process process;

  private BrokerProcess(BrokerKind kind, String host, Uuid clusterId) throws IOException {
    this.kind = kind;
    this.host = host;
    this.clusterId = clusterId;
    this.home = Files.createTempDirectory("freshet-compat-");
    this.jvmOptions = kind.defaultJvmOptions();
    String controller = controllerAddress();
    set("process.roles", "broker,controller");
    set("node.id", NODE_ID);
    set("listeners", "PLAINTEXT://" + bootstrap() + ",CONTROLLER://" + controller);
    set("controller.listener.names", "CONTROLLER");
    set("controller.quorum.voters", NODE_ID + "@" + controller);
    set("log.dirs", dataDir());
    set("group.initial.rebalance.delay.ms", 0);
    set("group.streams.initial.rebalance.delay.ms", 0);
    set("offsets.topic.replication.factor", 1);
    set("transaction.state.log.replication.factor", 1);
    set("transaction.state.log.min.isr", 1);
    set("share.coordinator.state.topic.replication.factor", 1);
    set("share.coordinator.state.topic.min.isr", 1);
    Runtime.getRuntime().addShutdownHook(cleanUpAtExit);
  }

  /** A broker of the selected kind, not yet started. */
  public static BrokerProcess create() {
    return create(BrokerKind.selected());
  }

  public static BrokerProcess create(BrokerKind kind) {
    return create(kind, HOST, Uuid.randomUuid());
  }

  /** The cluster id is for Kafka's format step. */
  static BrokerProcess create(BrokerKind kind, String host, Uuid clusterId) {
    try {
      return new BrokerProcess(kind, host, clusterId);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets a line of server.properties, from the next start on. */
  public BrokerProcess set(String key, Object value) {
    properties.setProperty(key, value.toString());
    return this;
  }

  public BrokerProcess unset(String key) {
    properties.remove(key);
    return this;
  }

  public BrokerProcess environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Replaces Kafka's quick-start options, or adds to those of Freshet's launcher. */
  public BrokerProcess jvmOptions(String... options) {
    jvmOptions = List.of(options);
    return this;
  }

  /** Runs the broker under a command that execs it, such as {@code prlimit}. */
  public BrokerProcess commandPrefix(String... command) {
    commandPrefix = List.of(command);
    return this;
  }

  /** Starts the broker and waits until it lists itself in a Metadata answer. */
  public BrokerProcess start() {
    try {
      launch();
      await("the broker's first answer")
          .atMost(PATIENCE)
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(20))
          .failFast("The broker exited", () -> !isAlive())
          .until(this::answers);
      return this;
    } catch (RuntimeException e) {
      var failure = new AssertionError(kind + " did not start. Its log:\n" + log(), e);
      close();
      throw failure;
    }
  }

  /** Starts the broker without waiting for it, for a test that times the start or expects none. */
  public BrokerProcess launch() {
    if (isAlive()) {
      throw new IllegalStateException("The broker is already running");
    }
    Path file = home.resolve("server.properties");
    try {
      try (var out = Files.newOutputStream(file)) {
        properties.store(out, null);
      }
      var steps = kind.steps(file, jvmOptions, formatted ? null : clusterId).iterator();
      formatted = true;
      do {
        var step = steps.next().redirectErrorStream(true);
        step.redirectOutput(Redirect.appendTo(logFile().toFile()));
        step.environment().putAll(environment);
        step.command().addAll(0, commandPrefix);
        process = step.start();
      } while (steps.hasNext() && awaitExit() == 0);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends SIGTERM and returns the exit status. */
  public int stop() {
    process.destroy();
    return awaitExit();
  }

  /** Sends SIGKILL and waits until the process is gone. */
  public void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    awaitExit();
  }

  /** Sends SIGSTOP: the process keeps its connections, and does nothing. */
  public void pause() {
    signal("STOP");
  }

  public void resume() {
    signal("CONT");
  }

  /** Empties the data folder of a broker that is down, as a new disk would. */
  public void wipe() {
    if (isAlive()) {
      throw new IllegalStateException("The broker is still running");
    }
    delete(dataDir());
    formatted = false;
  }

  public int awaitExit() {
    // Not waitFor: a test that was interrupted must still clean up.
    return process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join().exitValue();
  }

  public boolean isAlive() {
    return process != null && process.isAlive();
  }

  public BrokerKind kind() {
    return kind;
  }

  public int nodeId() {
    return Integer.parseInt(properties.getProperty("node.id"));
  }

  public long pid() {
    return process.pid();
  }

  public int port() {
    return port.number();
  }

  /** The port of the CONTROLLER listener, for a test that sets {@code listeners} itself. */
  public int controllerPort() {
    return controllerPort.number();
  }

  public String bootstrap() {
    return host + ":" + port();
  }

  public String controllerAddress() {
    return host + ":" + controllerPort();
  }

  /** The folder that {@code log.dirs} names. Its parent is removed with the broker. */
  public Path dataDir() {
    return home.resolve("data");
  }

  /** All that the broker has printed, over all its starts. */
  public String log() {
    try {
      return Files.exists(logFile()) ? new String(Files.readAllBytes(logFile()), UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public RawClient connect() {
    return new RawClient(host, port());
  }

  public Admin admin() {
    return Admin.create(clientConfig(Map.of()));
  }

  public KafkaProducer<String, String> producer() {
    return producer(Map.of());
  }

  public KafkaProducer<String, String> producer(Map<String, ?> config) {
    return new KafkaProducer<>(
        clientConfig(config), new StringSerializer(), new StringSerializer());
  }

  /** A stock consumer. Unless told otherwise, it starts at the beginning and commits on demand. */
  public KafkaConsumer<String, String> consumer(Map<String, ?> config) {
    var all = clientConfig(config);
    all.putIfAbsent("auto.offset.reset", "earliest");
    all.putIfAbsent("enable.auto.commit", false);
    return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
  }

  /** The given settings and the broker's address, for a client that is not made here. */
  public Map<String, Object> clientConfig(Map<String, ?> config) {
    var all = new HashMap<String, Object>(config);
    all.putIfAbsent("bootstrap.servers", bootstrap());
    return all;
  }

  public Topic createTopic(int partitions) {
    return createTopic(partitions, Map.of());
  }

  /** Creates a topic under a unique name and waits until all its partitions are served. */
  public Topic createTopic(int partitions, Map<String, String> configs) {
    return createTopic(Names.unique("topic"), partitions, configs);
  }

  public Topic createTopic(String name, int partitions, Map<String, String> configs) {
    try (var client = connect()) {
      return Topics.create(client, name, partitions, configs);
    }
  }

  /** Waits until a topic's first partitions are served, as they are not at once after a restart. */
  public void awaitServed(Topic topic, int partitions) {
    try (var client = connect()) {
      Topics.awaitServed(client, topic.name(), partitions);
    }
  }

  @Override
  public void close() {
    if (Runtime.getRuntime().removeShutdownHook(cleanUpAtExit)) {
      discard();
    }
  }

  private void discard() {
    if (isAlive()) {
      kill();
    }
    port.close();
    controllerPort.close();
    delete(home);
  }

  private void signal(String name) {
    Finished.run(List.of("sh", "-c", "kill -" + name + " " + pid()), "").assertSuccess();
  }

  private static void delete(Path folder) {
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean answers() {
    try (var client = connect()) {
      MetadataResponseData answer = client.call(new MetadataRequestData(), 12);
      return !answer.brokers().isEmpty();
    } catch (UncheckedIOException notYet) {
      return false;
    }
  }

  private Path logFile() {
    return home.resolve("broker.log");
  }
}
