package dev.freshet.server.metadata;

/** Something that configs can be set on while the broker runs. */
public record ConfigResource(Type type, String name) implements Comparable<ConfigResource> {
  /** The defaults for every broker. */
  public static final ConfigResource CLUSTER = new ConfigResource(Type.CLUSTER, "");

  /** The kinds of resource. The metadata log stores their names. */
  public enum Type {
    TOPIC,
    BROKER,
    CLUSTER,
    GROUP,
    CLIENT_METRICS
  }

  public static ConfigResource topic(String name) {
    return new ConfigResource(Type.TOPIC, name);
  }

  public static ConfigResource broker(int nodeId) {
    return new ConfigResource(Type.BROKER, Integer.toString(nodeId));
  }

  public static ConfigResource group(String groupId) {
    return new ConfigResource(Type.GROUP, groupId);
  }

  public static ConfigResource clientMetrics(String subscription) {
    return new ConfigResource(Type.CLIENT_METRICS, subscription);
  }

  @Override
  public int compareTo(ConfigResource other) {
    return type == other.type ? name.compareTo(other.name) : type.compareTo(other.type);
  }
}
