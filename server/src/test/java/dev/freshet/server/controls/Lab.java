package dev.freshet.server.controls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.server.Broker;
import dev.freshet.server.config.BrokerConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One broker with controls for a test class, and Kafka's own clients. Each test ends in a reset.
 */
public final class Lab implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final List<AutoCloseable> clients = new ArrayList<>();
  private final String[] more;
  private Path folder;
  private Broker broker;
  private Admin admin;

  /** Takes settings as {@code key=value}, as do the methods below. */
  public Lab(String... more) {
    this.more = more;
  }

  public static BrokerConfig config(Path folder, String... more) throws Exception {
    Map<String, String> settings =
        parse(
            "listeners=PLAINTEXT://127.0.0.1:0",
            "log.dirs=" + folder,
            "freshet.controls=true",
            "freshet.disk.reserve.bytes=0",
            "offsets.topic.num.partitions=3",
            "transaction.state.log.num.partitions=3",
            "group.consumer.heartbeat.interval.ms=100",
            "group.consumer.min.heartbeat.interval.ms=100",
            "group.initial.rebalance.delay.ms=0");
    settings.putAll(parse(more));
    return BrokerConfig.parse(settings);
  }

  @Override
  public void beforeAll(ExtensionContext unused) throws Exception {
    folder = Files.createTempDirectory("freshet-controls");
    broker = Broker.start(config(folder, more), fatal::add);
  }

  @Override
  public void afterEach(ExtensionContext unused) throws Exception {
    controls().removeFaults();
    for (AutoCloseable client : clients) {
      client.close();
    }
    clients.clear();
    admin = null;
    controls().reset();
    assertThat(fatal).isEmpty();
  }

  @Override
  public void afterAll(ExtensionContext unused) throws Exception {
    broker.close();
    try (var files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  public Broker broker() {
    return broker;
  }

  public Controls controls() {
    return broker.controls();
  }

  public Admin admin() {
    if (admin == null) {
      admin = Admin.create(settings());
      clients.add(admin);
    }
    return admin;
  }

  public void createTopic(String name, int partitions, String... configs) throws Exception {
    admin()
        .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(parse(configs))))
        .all()
        .get();
  }

  public KafkaProducer<String, String> producer(String... settings) {
    Map<String, Object> all = settings("linger.ms=0");
    all.putAll(parse(settings));
    var producer = new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    clients.add(() -> producer.close(Duration.ZERO));
    return producer;
  }

  /** One whose transaction has begun. */
  public KafkaProducer<String, String> transaction(String id) {
    var producer = producer("transactional.id=" + id);
    producer.initTransactions();
    producer.beginTransaction();
    return producer;
  }

  public KafkaConsumer<String, String> consumer(String... settings) {
    Map<String, Object> all =
        settings("enable.auto.commit=false", "auto.offset.reset=earliest", "fetch.max.wait.ms=20");
    all.putAll(parse(settings));
    var consumer = new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    clients.add(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    return consumer;
  }

  /** A member that has its partitions. The protocol is {@code classic} or {@code consumer}. */
  public KafkaConsumer<String, String> member(
      String groupId, String protocol, String topic, String... settings) {
    List<String> all =
        new ArrayList<>(List.of("group.id=" + groupId, "group.protocol=" + protocol));
    if (protocol.equals("classic")) {
      all.add("heartbeat.interval.ms=50");
    }
    all.addAll(List.of(settings));
    var consumer = consumer(all.toArray(String[]::new));
    consumer.subscribe(List.of(topic));
    pollUntil(consumer, () -> !consumer.assignment().isEmpty());
    return consumer;
  }

  /** Sends keyless records to partition 0, one batch each. */
  public static void send(KafkaProducer<String, String> producer, String topic, String... values)
      throws Exception {
    for (String value : values) {
      producer.send(new ProducerRecord<>(topic, 0, null, value)).get();
    }
  }

  /** The committed values of a topic. */
  public List<String> values(String topic) {
    return controls().read(RecordQuery.of(topic)).records().stream()
        .map(StoredRecord::valueText)
        .toList();
  }

  public void commit(String groupId, String topic, long offset) throws Exception {
    admin()
        .alterConsumerGroupOffsets(
            groupId, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset)))
        .all()
        .get();
  }

  public Map<TopicPartition, OffsetAndMetadata> offsets(String groupId) throws Exception {
    return admin().listConsumerGroupOffsets(groupId).partitionsToOffsetAndMetadata().get();
  }

  public static List<String> take(KafkaConsumer<String, String> consumer, int count) {
    List<String> values = new ArrayList<>();
    eventually(
        () -> {
          consumer.poll(Duration.ofMillis(10)).forEach(record -> values.add(record.value()));
          return values.size() >= count;
        });
    return values;
  }

  /** Leaves the consumer where it was, whatever it is handed meanwhile. */
  public static void pollUntil(KafkaConsumer<String, String> consumer, Callable<Boolean> done) {
    eventually(
        () -> {
          var records = consumer.poll(Duration.ofMillis(10));
          records
              .partitions()
              .forEach(each -> consumer.seek(each, records.records(each).get(0).offset()));
          return done.call();
        });
  }

  public static void eventually(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(PATIENCE)
        .until(condition);
  }

  private Map<String, Object> settings(String... own) {
    Map<String, Object> all = new HashMap<>(parse(own));
    all.put("bootstrap.servers", "127.0.0.1:" + broker.address().getPort());
    all.putAll(
        parse(
            "retry.backoff.ms=5",
            "reconnect.backoff.ms=5",
            "retry.backoff.max.ms=50",
            "reconnect.backoff.max.ms=50"));
    return all;
  }

  private static Map<String, String> parse(String... settings) {
    Map<String, String> map = new HashMap<>();
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      map.put(parts[0], parts[1]);
    }
    return map;
  }
}
