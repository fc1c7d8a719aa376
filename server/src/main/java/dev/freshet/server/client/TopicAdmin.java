package dev.freshet.server.client;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.Cursor;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** Describes and changes topics, through any broker. Each call retries. */
public final class TopicAdmin {
  private static final byte TOPIC_RESOURCE = 2;

  private final ClusterClient client;

  public TopicAdmin(ClusterClient client) {
    this.client = client;
  }

  /** Those that the user may see, sorted by name. */
  public List<MetadataResponseTopic> list() throws RequestFailure {
    return client.retrying(() -> client.layout(null, false)).topics().stream()
        .sorted(Comparator.comparing(MetadataResponseTopic::name))
        .toList();
  }

  /** A topic's partitions, in order. */
  public List<DescribeTopicPartitionsResponsePartition> partitionsOf(String topic)
      throws RequestFailure {
    return client.retrying(
        () -> {
          List<DescribeTopicPartitionsResponsePartition> partitions = new ArrayList<>();
          var request =
              new DescribeTopicPartitionsRequestData()
                  .setTopics(List.of(new TopicRequest().setName(topic)));
          while (true) {
            var page = client.askAny(request, 0, new DescribeTopicPartitionsResponseData());
            for (var described : page.topics()) {
              RequestFailure.checkFor(topic, described.errorCode());
              partitions.addAll(described.partitions());
            }
            if (page.nextCursor() == null) {
              return partitions;
            }
            request.setCursor(
                new Cursor()
                    .setTopicName(topic)
                    .setPartitionIndex(page.nextCursor().partitionIndex()));
          }
        });
  }

  /** Every config of a topic, defaults included. */
  public List<DescribeConfigsResourceResult> configsOf(String topic) throws RequestFailure {
    var resource =
        new DescribeConfigsResource()
            .setResourceType(TOPIC_RESOURCE)
            .setResourceName(topic)
            .setConfigurationKeys(null);
    var request = new DescribeConfigsRequestData().setResources(List.of(resource));
    return client.retrying(
        () -> {
          var result =
              client.askAny(request, 4, new DescribeConfigsResponseData()).results().get(0);
          RequestFailure.check(result.errorCode(), result.errorMessage());
          return result.configs();
        });
  }

  public void create(CreatableTopic topic) throws RequestFailure {
    var request = new CreateTopicsRequestData().setTimeoutMs(client.brokerTimeoutMs());
    request.topics().add(topic);
    client.retrying(
        () -> {
          var response = client.askAny(request, 7, new CreateTopicsResponseData());
          for (var result : response.topics()) {
            RequestFailure.check(result.errorCode(), result.errorMessage());
          }
          return response;
        });
  }

  public void addPartitions(CreatePartitionsTopic topic) throws RequestFailure {
    var request = new CreatePartitionsRequestData().setTimeoutMs(client.brokerTimeoutMs());
    request.topics().add(topic);
    client.retrying(
        () -> {
          var result =
              client.askAny(request, 3, new CreatePartitionsResponseData()).results().get(0);
          RequestFailure.check(result.errorCode(), result.errorMessage());
          return result;
        });
  }

  /** By id, so that a retry cannot hit a later topic of the same name. */
  public void delete(Uuid topicId) throws RequestFailure {
    var request =
        new DeleteTopicsRequestData()
            .setTimeoutMs(client.brokerTimeoutMs())
            .setTopics(List.of(new DeleteTopicState().setTopicId(topicId)));
    client.retrying(
        () -> {
          var response = client.askAny(request, 6, new DeleteTopicsResponseData());
          for (var result : response.responses()) {
            if (result.errorCode() != Errors.UNKNOWN_TOPIC_ID.code()) {
              RequestFailure.check(result.errorCode(), result.errorMessage());
            }
          }
          return response;
        });
  }
}
