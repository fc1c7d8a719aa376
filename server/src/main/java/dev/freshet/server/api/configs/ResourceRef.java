package dev.freshet.server.api.configs;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.metadata.TopicNames;
import org.apache.kafka.common.protocol.Errors;

/** A resource as a request names it. Comparable, so that colliding names cannot slow a hash map. */
record ResourceRef(byte type, String name) implements Comparable<ResourceRef> {
  static final byte TOPIC = 2;
  static final byte BROKER = 4;
  static final byte BROKER_LOGGER = 8;
  static final byte CLIENT_METRICS = 16;
  static final byte GROUP = 32;

  /** What this names on the given node. A topic that it names need not exist. */
  ConfigResource resolve(int nodeId) throws Refusal {
    return switch (type) {
      case TOPIC -> topic();
      case BROKER -> name.isEmpty() ? ConfigResource.CLUSTER : broker(nodeId);
      case GROUP -> ConfigResource.group(nameOf("group"));
      case BROKER_LOGGER -> throw invalid(LogLevels.FIXED);
      case CLIENT_METRICS -> ConfigResource.clientMetrics(nameOf("subscription"));
      default -> throw invalid("Unknown resource type " + type + ".");
    };
  }

  /** As {@link #resolve}, but this may name any registered broker, also one that is down. */
  ConfigResource resolveInCluster(MetadataImage image) throws Refusal {
    if (type == BROKER) {
      for (BrokerImage broker : image.brokers()) {
        if (isNumber(broker.nodeId())) {
          return ConfigResource.broker(broker.nodeId());
        }
      }
    }
    return resolve(image.brokerConfig().nodeId());
  }

  static Refusal invalid(String message) {
    return new Refusal(Errors.INVALID_REQUEST, message);
  }

  private ConfigResource topic() throws Refusal {
    String problem = TopicNames.problem(name);
    if (problem != null) {
      throw new Refusal(Errors.INVALID_TOPIC_EXCEPTION, problem);
    }
    return ConfigResource.topic(name);
  }

  private ConfigResource broker(int nodeId) throws Refusal {
    if (!isNumber(nodeId)) {
      throw invalid(
          "This is broker "
              + nodeId
              + ", not '"
              + ConfigException.printable(name)
              + "'. An empty name stands for all brokers.");
    }
    return ConfigResource.broker(nodeId);
  }

  boolean isNumber(int number) {
    try {
      return Integer.parseInt(name) == number;
    } catch (NumberFormatException e) {
      return false;
    }
  }

  private String nameOf(String kind) throws Refusal {
    if (name.isEmpty()) {
      throw invalid("A " + kind + "'s name cannot be empty.");
    }
    return name;
  }

  @Override
  public int compareTo(ResourceRef other) {
    return type == other.type ? name.compareTo(other.name) : Byte.compare(type, other.type);
  }
}
