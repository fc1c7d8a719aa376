package dev.freshet.server.api.configs;

import dev.freshet.server.config.ClientMetricsSettings;
import dev.freshet.server.config.ConfigEntry;
import dev.freshet.server.config.Descriptions;
import dev.freshet.server.config.Setting;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsSynonym;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.jspecify.annotations.Nullable;

/** Describes the resources of one DescribeConfigs request, on the thread that handles it. */
final class Describer {
  private final MetadataImage image;
  private final DescribeConfigsRequestData request;
  private final short version;
  private long bytesLeft;

  /** Most topics are configured alike, and so can share one description. */
  private final Map<Likeness, List<Line>> described = new HashMap<>();

  private final List<Line> logLevels = new ArrayList<>();

  private record Likeness(ConfigResource.Type type, Map<String, String> ownConfigs) {}

  private record Line(DescribeConfigsResourceResult config, int sizeBytes) {}

  Describer(MetadataImage image, DescribeConfigsRequestData request, short version, long maxBytes) {
    this.image = image;
    this.request = request;
    this.version = version;
    this.bytesLeft = maxBytes;
  }

  DescribeConfigsResult describe(DescribeConfigsResource asked) {
    var result =
        new DescribeConfigsResult()
            .setResourceType(asked.resourceType())
            .setResourceName(asked.resourceName());
    if (bytesLeft <= 0) {
      // No message: it would make the rest of the answer many times the size of the request.
      return result.setErrorCode(Errors.MESSAGE_TOO_LARGE.code());
    }
    try {
      var target = new ResourceRef(asked.resourceType(), asked.resourceName());
      if (target.type() == ResourceRef.BROKER_LOGGER) {
        return result.setConfigs(select(logLevels(target), asked.configurationKeys()));
      }
      ConfigResource resource = target.resolve(image.brokerConfig().nodeId());
      if (resource.type() == ConfigResource.Type.TOPIC && image.topic(resource.name()) == null) {
        return result.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
      }
      var likeness = new Likeness(resource.type(), image.configs(resource));
      return result.setConfigs(
          select(described.computeIfAbsent(likeness, this::lines), asked.configurationKeys()));
    } catch (Refusal refusal) {
      var outcome = refusal.outcome();
      result.setErrorCode(outcome.error().code()).setErrorMessage(outcome.message());
      bytesLeft -= result.size(new ObjectSerializationCache(), version);
      return result;
    }
  }

  /** Kafka takes an empty list of keys, like a null one, to mean all. */
  private List<DescribeConfigsResourceResult> select(
      List<Line> lines, @Nullable List<String> keys) {
    var wanted = keys == null ? new HashSet<String>() : new HashSet<>(keys);
    var configs = new ArrayList<DescribeConfigsResourceResult>();
    for (Line line : lines) {
      if (wanted.isEmpty() || wanted.contains(line.config().name())) {
        configs.add(line.config());
        bytesLeft -= line.sizeBytes();
      }
    }
    return configs;
  }

  private List<Line> logLevels(ResourceRef target) throws Refusal {
    int nodeId = image.brokerConfig().nodeId();
    if (!target.isNumber(nodeId)) {
      throw ResourceRef.invalid("Broker " + nodeId + " knows only its own log levels.");
    }
    if (logLevels.isEmpty()) {
      var strings = new ObjectSerializationCache();
      for (DescribeConfigsResourceResult level : LogLevels.describe()) {
        logLevels.add(new Line(level, level.size(strings, version)));
      }
    }
    return logLevels;
  }

  private List<Line> lines(Likeness resource) {
    List<ConfigEntry> entries =
        switch (resource.type()) {
          case TOPIC -> Descriptions.ofTopic(image.brokerConfig(), resource.ownConfigs());
          case BROKER -> Descriptions.ofBroker(image.brokerConfig());
          case CLUSTER -> Descriptions.ofCluster(resource.ownConfigs());
          case GROUP -> Descriptions.ofGroup(image.brokerConfig(), resource.ownConfigs());
          case CLIENT_METRICS -> ClientMetricsSettings.describe(resource.ownConfigs());
        };
    var lines = new ArrayList<Line>();
    var strings = new ObjectSerializationCache();
    for (ConfigEntry entry : entries) {
      DescribeConfigsResourceResult config = onTheWire(entry);
      config.setReadOnly(
          resource.type() == ConfigResource.Type.BROKER && !entry.setting().isDynamic());
      lines.add(new Line(config, config.size(strings, version)));
    }
    return lines;
  }

  private DescribeConfigsResourceResult onTheWire(ConfigEntry entry) {
    Setting<?> setting = entry.setting();
    var config =
        new DescribeConfigsResourceResult()
            .setName(setting.name())
            .setValue(setting.isSecret() ? null : entry.value())
            .setIsSensitive(setting.isSecret())
            .setConfigSource(entry.source().id())
            .setConfigType(setting.type().kind().id())
            .setDocumentation(request.includeDocumentation() ? setting.documentation() : null);
    if (request.includeSynonyms()) {
      for (ConfigEntry.Origin origin : entry.origins()) {
        config
            .synonyms()
            .add(
                new DescribeConfigsSynonym()
                    .setName(origin.name())
                    .setValue(setting.isSecret() ? null : origin.value())
                    .setSource(origin.source().id()));
      }
    }
    return config;
  }
}
