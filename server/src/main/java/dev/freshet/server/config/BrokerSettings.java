package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Setting.Trait.HIDDEN;
import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.LIST;
import static dev.freshet.server.config.Types.TEXT;
import static dev.freshet.server.config.Types.doubles;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.intsOrMinusOne;
import static dev.freshet.server.config.Types.longs;

import dev.freshet.server.config.Setting.Synonym;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a broker: those of its identity, connections, topics and storage, and a list of
 * all. Those that give topics their defaults have no constant here: read them through {@link
 * BrokerConfig#topicConfig}, which knows their order and units.
 */
public final class BrokerSettings {
  static final Table TABLE = new Table();

  // Identity
  public static final Setting<Integer> NODE_ID =
      TABLE.add(
          "node.id",
          ints(0),
          1,
          "This node's id. It must stay the same for the life of its data folders.");
  public static final Setting<Integer> BROKER_ID =
      TABLE.add("broker.id", ints(-1), -1, "The older name of node.id.");
  public static final Setting<Optional<String>> BROKER_RACK =
      TABLE.addOptional("broker.rack", TEXT, "The rack that clients are told this broker is in.");

  // Listeners
  public static final Setting<List<String>> LISTENERS =
      TABLE.add(
          "listeners",
          LIST,
          List.of("PLAINTEXT://127.0.0.1:9092"),
          "Where to listen, as NAME://host:port. No host means every interface.");
  public static final Setting<Optional<List<String>>> ADVERTISED_LISTENERS =
      TABLE.addOptional(
          "advertised.listeners",
          LIST,
          "The address that clients are given for each listener, if not its own.");
  public static final Setting<String> LISTENER_SECURITY_PROTOCOL_MAP =
      TABLE.add(
          "listener.security.protocol.map",
          TEXT,
          "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT",
          "Each listener's NAME:PROTOCOL: PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.");
  public static final Setting<List<String>> CONTROLLER_LISTENER_NAMES =
      TABLE.add(
          "controller.listener.names",
          LIST,
          List.of(),
          "The listeners meant for controllers. A cluster uses the first, a single node none.");

  // Connections and requests
  public static final Setting<Integer> NUM_NETWORK_THREADS =
      TABLE.add(
          "num.network.threads",
          ints(1),
          Runtime.getRuntime().availableProcessors(),
          "Event loops, which serve connections and append to open segments.");
  public static final Setting<Integer> NUM_IO_THREADS =
      TABLE.add(
          "num.io.threads", ints(1), 8, "The most threads for work that may wait for the disk.");
  public static final Setting<Integer> SOCKET_REQUEST_MAX_BYTES =
      TABLE.add(
          "socket.request.max.bytes",
          ints(1),
          100 << 20,
          "The largest request. A larger one closes its connection.");
  public static final Setting<Integer> SOCKET_SEND_BUFFER_BYTES =
      TABLE.add(
          "socket.send.buffer.bytes",
          intsOrMinusOne(1, Integer.MAX_VALUE),
          -1,
          "Each connection's send buffer; -1 lets the operating system tune it.");
  public static final Setting<Integer> SOCKET_RECEIVE_BUFFER_BYTES =
      TABLE.add(
          "socket.receive.buffer.bytes",
          intsOrMinusOne(1, Integer.MAX_VALUE),
          -1,
          "Each connection's receive buffer; -1 lets the operating system tune it.");
  public static final Setting<Integer> SOCKET_LISTEN_BACKLOG_SIZE =
      TABLE.add(
          "socket.listen.backlog.size", ints(1), 1024, "Connections that may wait to be accepted.");
  public static final Setting<Long> QUEUED_MAX_REQUEST_BYTES =
      TABLE.add(
          "queued.max.request.bytes",
          longs(-1),
          256L << 20,
          "Memory for requests and answers, at least one largest request; -1 is the default.");
  public static final Setting<Integer> MAX_CONNECTIONS =
      TABLE.add(
          "max.connections", ints(0), 10_000, "The most client connections at a time.", DYNAMIC);
  public static final Setting<Long> CONNECTIONS_MAX_IDLE_MS =
      TABLE.add(
          "connections.max.idle.ms",
          longs(Long.MIN_VALUE),
          600_000L,
          "How long a silent connection stays open; a negative value means for ever.");
  public static final Setting<Integer> FETCH_MAX_BYTES =
      TABLE.add(
          "fetch.max.bytes",
          ints(1024),
          55 << 20,
          "The most record bytes in one fetch answer, beyond its first batch.");
  public static final Setting<Integer> MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS =
      TABLE.add(
          "max.incremental.fetch.session.cache.slots", ints(0), 1000, "The most fetch sessions.");
  public static final Setting<Integer> MAX_REQUEST_PARTITION_SIZE_LIMIT =
      TABLE.add(
          "max.request.partition.size.limit",
          ints(1),
          2000,
          "The most partitions in one page of DescribeTopicPartitions.");
  public static final Setting<Integer> FRESHET_BATCH_MAX_DECOMPRESSED_BYTES =
      TABLE.add(
          "freshet.batch.max.decompressed.bytes",
          ints(1),
          256 << 20,
          "The most that one record batch may hold after decompression.");

  // Topics
  public static final Setting<Boolean> AUTO_CREATE_TOPICS_ENABLE =
      TABLE.add(
          "auto.create.topics.enable",
          FLAG,
          true,
          "Whether asking for a topic that does not exist creates it.");
  public static final Setting<Boolean> DELETE_TOPIC_ENABLE =
      TABLE.add("delete.topic.enable", FLAG, true, "Whether topics can be deleted.");
  public static final Setting<Integer> NUM_PARTITIONS =
      TABLE.add(
          "num.partitions", ints(1), 1, "The partitions of a new topic that names no number.");
  public static final Setting<Integer> DEFAULT_REPLICATION_FACTOR =
      TABLE.add(
          "default.replication.factor",
          ints(1, Short.MAX_VALUE),
          1,
          "The replicas of a new topic that names no number.");
  public static final Setting<Integer> FRESHET_MAX_PARTITIONS =
      TABLE.add(
          "freshet.max.partitions",
          ints(1),
          100_000,
          "The most partitions of all topics together.");

  // Storage
  public static final Setting<Optional<List<String>>> LOG_DIRS =
      TABLE.addOptional("log.dirs", LIST, "The data folders.");
  public static final Setting<List<String>> LOG_DIR =
      TABLE.add(
          "log.dir",
          LIST,
          List.of(DataFolders.byDefault(System.getenv())),
          "The data folders when log.dirs is unset.");
  public static final Setting<Optional<String>> METADATA_LOG_DIR =
      TABLE.addOptional(
          "metadata.log.dir",
          TEXT,
          "The folder of the metadata log, if not the first data folder.");
  public static final Setting<List<String>> FRESHET_LOG_DIRS_ABANDONED =
      TABLE.add(
          "freshet.log.dirs.abandoned",
          LIST,
          List.of(),
          "The directory ids of lost data folders that the broker should go on without.");
  public static final Setting<Integer> FRESHET_SYNC_THREADS =
      TABLE.add(
          "freshet.sync.threads", ints(1), 64, "The most partitions that are synced side by side.");
  public static final Setting<Integer> FRESHET_MAX_OPEN_FILES =
      TABLE.add(
          "freshet.max.open.files",
          ints(0),
          0,
          "The most segment files kept open; 0 derives it from the process's limit.");
  public static final Setting<Long> FRESHET_DISK_RESERVE_BYTES =
      TABLE.add(
          "freshet.disk.reserve.bytes",
          longs(0),
          64L << 20,
          "Free space that produces leave alone, so that metadata stays writable.");
  public static final Setting<Integer> LOG_FLUSH_OFFSET_CHECKPOINT_INTERVAL_MS =
      TABLE.add(
          "log.flush.offset.checkpoint.interval.ms",
          ints(0),
          60_000,
          "How often recovery points are written down.");
  public static final Setting<Long> LOG_RETENTION_CHECK_INTERVAL_MS =
      TABLE.add(
          "log.retention.check.interval.ms", longs(1), 300_000L, "How often retention is applied.");
  public static final Setting<Long> LOG_INITIAL_TASK_DELAY_MS =
      TABLE.add(
          "log.initial.task.delay.ms",
          longs(0),
          30_000L,
          "The longest wait after a start before retention first runs.",
          HIDDEN);
  public static final Setting<Boolean> LOG_CLEANER_ENABLE =
      TABLE.add(
          "log.cleaner.enable",
          FLAG,
          true,
          "Whether compaction runs. Without it the offsets topic grows for ever.");
  public static final Setting<Long> LOG_CLEANER_BACKOFF_MS =
      TABLE.add(
          "log.cleaner.backoff.ms",
          longs(0),
          15_000L,
          "The wait between looks for a log to compact.",
          DYNAMIC);
  public static final Setting<Long> LOG_CLEANER_DEDUPE_BUFFER_SIZE =
      TABLE.add(
          "log.cleaner.dedupe.buffer.size",
          longs(1),
          128L << 20,
          "The most memory for keys while a log is compacted, if the heap allows it.",
          DYNAMIC);
  public static final Setting<Double> LOG_CLEANER_IO_MAX_BYTES_PER_SECOND =
      TABLE.add(
          "log.cleaner.io.max.bytes.per.second",
          doubles(1, Double.MAX_VALUE),
          Double.MAX_VALUE,
          "The most that compaction reads and writes in a second.",
          DYNAMIC);
  public static final Setting<Integer> PRODUCER_ID_EXPIRATION_MS =
      TABLE.add(
          "producer.id.expiration.ms",
          ints(1),
          86_400_000,
          "How long a partition remembers an idempotent producer after its last write.",
          DYNAMIC);
  public static final Setting<Integer> PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS =
      TABLE.add(
          "producer.id.expiration.check.interval.ms",
          ints(1),
          600_000,
          "How often expired producers are forgotten.",
          HIDDEN);

  static {
    TABLE.addAll(TransactionSettings.TABLE);
    TABLE.addAll(GroupCoordinatorSettings.TABLE);
    TABLE.add(InitialTopic.SETTING);
    TABLE.addAll(ClusterSettings.TABLE);
    TABLE.addAll(ControllerSettings.TABLE);
    TABLE.addAll(ReplicationSettings.TABLE);
    TABLE.addAll(AdmissionSettings.TABLE);
    TABLE.addAll(SslSettings.TABLE);
    TABLE.addAll(SaslSettings.TABLE);
    TABLE.addAll(HttpSettings.TABLE);
    TABLE.addAll(ConsumerGroupSettings.TABLE);
    TABLE.addAll(ShareGroupSettings.TABLE);
    TABLE.addAll(ShareDeliverySettings.TABLE);
    TABLE.addAll(StreamsGroupSettings.TABLE);
    TABLE.addAll(AccessSettings.TABLE);
    for (Setting<?> topicSetting : TopicSettings.all()) {
      for (Synonym synonym : topicSetting.synonyms()) {
        TABLE.add(synonym.setting());
      }
    }
  }

  private BrokerSettings() {}

  public static Collection<Setting<?>> all() {
    return TABLE.all();
  }

  public static @Nullable Setting<?> find(String name) {
    return TABLE.find(name);
  }
}
