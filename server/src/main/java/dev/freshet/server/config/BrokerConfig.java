package dev.freshet.server.config;

import static dev.freshet.server.config.BrokerSettings.BROKER_ID;
import static dev.freshet.server.config.BrokerSettings.NODE_ID;
import static dev.freshet.server.config.BrokerSettings.QUEUED_MAX_REQUEST_BYTES;
import static dev.freshet.server.config.BrokerSettings.SOCKET_REQUEST_MAX_BYTES;
import static dev.freshet.server.config.GroupCoordinatorSettings.GROUP_MAX_SESSION_TIMEOUT_MS;
import static dev.freshet.server.config.GroupCoordinatorSettings.GROUP_MIN_SESSION_TIMEOUT_MS;

import dev.freshet.server.config.ConfigEntry.Origin;
import dev.freshet.server.config.ConfigEntry.Source;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings in force for a broker: those set for it while it runs, then those set for the whole
 * cluster, then its file's, then the defaults. Immutable.
 */
public final class BrokerConfig {
  /** What the broker was started with, which no override changes. */
  private record Start(
      Map<String, String> texts,
      Values values,
      Listeners all,
      List<Listener> listeners,
      ClusterConfig cluster,
      DataFolders folders,
      List<String> warnings) {}

  private final Start start;
  private final Map<String, String> clusterDefaults;
  private final Map<String, String> perBroker;
  private final Values values;
  private final TopicConfig topicDefaults;

  private BrokerConfig(
      Start start, Map<String, String> clusterDefaults, Map<String, String> perBroker) {
    this.start = start;
    this.clusterDefaults = Map.copyOf(clusterDefaults);
    this.perBroker = Map.copyOf(perBroker);
    this.values = start.values().withStored(clusterDefaults).withStored(perBroker);
    this.topicDefaults = TopicConfig.inheritedFrom(values);
  }

  /** Checks the settings of a broker's file and command line. */
  public static BrokerConfig parse(Map<String, String> settings) throws ConfigException {
    var texts = new TreeMap<>(settings);
    ForeignKeys.refuseUnsafe(texts);
    Values values = Values.defaultsOf(BrokerSettings.TABLE).withChecked(texts);
    values = withOneId(values, texts.containsKey(NODE_ID.name()));
    values = withRequestMemory(values, texts.containsKey(QUEUED_MAX_REQUEST_BYTES.name()));
    values.requireOrdered(GROUP_MIN_SESSION_TIMEOUT_MS, GROUP_MAX_SESSION_TIMEOUT_MS);
    GroupSettings.checkBroker(values);
    AdmissionSettings.check(values);
    var listeners = new Listeners(values);
    List<String> warnings = ForeignKeys.check(texts, listeners);
    List<Listener> forClients = listeners.forClients();
    var cluster = new ClusterConfig(values, listeners, forClients);
    var start =
        new Start(texts, values, listeners, forClients, cluster, DataFolders.of(values), warnings);
    var config = new BrokerConfig(start, Map.of(), Map.of());
    config.checkTopicDefaults();
    return config;
  }

  public <T> T get(Setting<T> setting) {
    return values.get(setting);
  }

  public int nodeId() {
    return get(NODE_ID);
  }

  /** The data folders: at least one, each an absolute path. */
  public List<Path> logDirs() {
    return start.folders().logs();
  }

  /** The folder that holds the metadata log: the first data folder, unless one is set. */
  public Path metadataLogDir() {
    return start.folders().metadata();
  }

  public ClusterConfig cluster() {
    return start.cluster();
  }

  /** The listeners for clients: at least one, unless this node is only a controller. */
  public List<Listener> listeners() {
    return start.listeners();
  }

  /** The TLS and SASL settings in force for a listener, which may be the controller's. */
  public ListenerConfig ofListener(String listenerName) {
    String name = listenerName.toUpperCase(Locale.ROOT);
    return ListenerConfig.of(name, start.all().protocolOf(name), texts());
  }

  /** The keys in force that have the prefix of one of this node's listeners. */
  List<ListenerKey> listenerKeys() {
    var keys = new ArrayList<ListenerKey>();
    for (String name : texts().keySet()) {
      ListenerKey key = ListenerKey.parse(name);
      if (key != null && start.all().isPrefixName(key.listener())) {
        keys.add(key);
      }
    }
    return keys;
  }

  private Map<String, String> texts() {
    var texts = new TreeMap<>(start.texts());
    texts.putAll(perBroker);
    return texts;
  }

  /** Lines to log once at the start, about keys that were ignored. */
  public List<String> warnings() {
    return start.warnings();
  }

  /** This broker's file under these stored overrides, which replace any earlier ones. */
  public BrokerConfig withOverrides(
      Map<String, String> clusterDefaults, Map<String, String> perBroker) {
    return new BrokerConfig(start, clusterDefaults, perBroker);
  }

  /** Checks a would-be replacement for the defaults that are stored for the whole cluster. */
  public void validateClusterDefaults(Map<String, String> next) throws ConfigException {
    requireDynamic(next, false);
    withOverrides(next, Map.of()).checkDynamic();
    withOverrides(next, perBroker).checkDynamic();
  }

  /**
   * Checks a would-be replacement for the overrides that are stored for this broker, and gives the
   * config that it would make.
   */
  public BrokerConfig validatePerBroker(Map<String, String> next) throws ConfigException {
    requireDynamic(next, true);
    BrokerConfig changed = withOverrides(clusterDefaults, next);
    changed.checkDynamic();
    return changed;
  }

  /** The config of a topic with these stored configs of its own. */
  public TopicConfig topicConfig(Map<String, String> topicOverrides) {
    return topicDefaults.with(topicOverrides);
  }

  /** Every value that this broker has for one of its settings, the one in force first. */
  List<Origin> originsOf(Setting<?> setting) {
    var origins = new ArrayList<Origin>();
    addOrigin(origins, setting, perBroker.get(setting.name()), Source.BROKER);
    addOrigin(origins, setting, clusterDefaults.get(setting.name()), Source.CLUSTER);
    addOrigin(origins, setting, start.texts().get(setting.name()), Source.FILE);
    addOrigin(origins, setting, setting.defaultText(), Source.DEFAULT);
    return origins;
  }

  Values values() {
    return values;
  }

  private static void addOrigin(
      List<Origin> origins, Setting<?> setting, @Nullable String text, Source source) {
    if (text != null) {
      origins.add(new Origin(setting.name(), text, source));
    }
  }

  private void requireDynamic(Map<String, String> overrides, boolean ofOneBroker)
      throws ConfigException {
    for (Map.Entry<String, String> entry : overrides.entrySet()) {
      ListenerKey key = ListenerKey.parse(entry.getKey());
      Setting<?> general = key == null ? BrokerSettings.find(entry.getKey()) : key.general();
      if (general != null
          && general.has(Setting.Trait.DYNAMIC_PER_LISTENER)
          && !(ofOneBroker && key != null && start.all().isPrefixName(key.listener()))) {
        throw new ConfigException(
            "Cannot update these configs dynamically: ["
                + ConfigException.printable(entry.getKey())
                + "]. Set it for one broker, after listener.name.NAME. with the name of one of its"
                + " listeners in lower case.");
      }
      Setting<?> setting = key == null ? general : key.setting();
      if (setting == null || !setting.isDynamic()) {
        throw new ConfigException(
            "Cannot update these configs dynamically: ["
                + (setting == null
                    ? ForeignKeys.withSuggestion(entry.getKey())
                    : ConfigException.printable(setting.name()))
                + (setting == null
                    ? "]. Freshet has no such setting."
                    : "]. Set it in the broker's file and restart."));
      }
      setting.parse(entry.getValue());
    }
  }

  private void checkDynamic() throws ConfigException {
    checkTopicDefaults();
    GroupSettings.checkBroker(values);
    AdmissionSettings.check(values);
  }

  private void checkTopicDefaults() throws ConfigException {
    long minLagMs = topicDefaults.get(TopicSettings.MIN_COMPACTION_LAG_MS);
    long maxLagMs = topicDefaults.get(TopicSettings.MAX_COMPACTION_LAG_MS);
    if (minLagMs > maxLagMs) {
      throw ConfigException.invalid(
          "log.cleaner.min.compaction.lag.ms",
          Long.toString(minLagMs),
          "use at most log.cleaner.max.compaction.lag.ms, which is " + maxLagMs);
    }
    // Someone who writes 0 may well mean "no limit", and would lose every topic's records.
    if (topicDefaults.get(TopicSettings.RETENTION_MS) == 0) {
      for (Setting.Synonym synonym : TopicSettings.RETENTION_MS.synonyms()) {
        if (values.text(synonym.setting()) != null) {
          throw ConfigException.invalid(
              synonym.setting().name(), "0", "use at least 1, or -1 to keep records for ever");
        }
      }
    }
  }

  private static Values withOneId(Values values, boolean nodeIdIsSet) throws ConfigException {
    int brokerId = values.get(BROKER_ID);
    int id = nodeIdIsSet || brokerId < 0 ? values.get(NODE_ID) : brokerId;
    if (brokerId >= 0 && brokerId != id) {
      throw ConfigException.invalid(
          BROKER_ID.name(), Integer.toString(brokerId), "remove it, or use node.id's value, " + id);
    }
    return values.with(NODE_ID, id).with(BROKER_ID, id);
  }

  /** The memory for requests must hold the largest one, or that one would wait for ever. */
  private static Values withRequestMemory(Values values, boolean isSet) throws ConfigException {
    long memoryBytes = values.get(QUEUED_MAX_REQUEST_BYTES);
    long largestBytes = values.get(SOCKET_REQUEST_MAX_BYTES);
    if (!isSet || memoryBytes <= 0) {
      long byDefault = QUEUED_MAX_REQUEST_BYTES.defaultValue();
      return values.with(QUEUED_MAX_REQUEST_BYTES, Math.max(byDefault, largestBytes));
    }
    if (memoryBytes < largestBytes) {
      throw ConfigException.invalid(
          QUEUED_MAX_REQUEST_BYTES.name(),
          Long.toString(memoryBytes),
          "use at least socket.request.max.bytes, which is " + largestBytes);
    }
    return values;
  }
}
