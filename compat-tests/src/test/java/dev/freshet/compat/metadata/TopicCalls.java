package dev.freshet.compat.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** The requests that this package's tests share, on one connection. */
record TopicCalls(RawClient client) implements AutoCloseable {
  static CreatableTopic creatable(String name, int partitions, int replicas) {
    return new CreatableTopic()
        .setName(name)
        .setNumPartitions(partitions)
        .setReplicationFactor((short) replicas);
  }

  /** A Metadata request that allows auto-creation, as all do below v4. */
  static MetadataRequestData byName(String... names) {
    return new MetadataRequestData()
        .setTopics(Stream.of(names).map(name -> new MetadataRequestTopic().setName(name)).toList());
  }

  static MetadataRequestData byId(Uuid... ids) {
    return new MetadataRequestData()
        .setTopics(
            Stream.of(ids)
                .map(id -> new MetadataRequestTopic().setName(null).setTopicId(id))
                .toList());
  }

  MetadataResponseData metadata(MetadataRequestData request, int version) {
    return client.call(request, version);
  }

  /** What Metadata says of a topic, without creating it. */
  MetadataResponseTopic lookUp(String name) {
    return metadata(byName(name).setAllowAutoTopicCreation(false), 13).topics().find(name);
  }

  MetadataResponseTopic awaitPartitions(String name, int count) {
    Eventually.holds(() -> assertThat(lookUp(name).partitions()).hasSize(count));
    return lookUp(name);
  }

  void awaitGone(String name) {
    Eventually.holds(
        () ->
            assertThat(lookUp(name).errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code()));
  }

  /**
   * Waits until Metadata shows every change that was made so far, which Kafka's does not at once.
   */
  void catchUp() {
    String marker = Names.unique("marker");
    create(7, creatable(marker, 1, 1));
    awaitPartitions(marker, 1);
  }

  List<CreatableTopicResult> create(int version, CreatableTopic... topics) {
    return create(new CreateTopicsRequestData(), version, topics);
  }

  List<CreatableTopicResult> create(
      CreateTopicsRequestData request, int version, CreatableTopic... topics) {
    Stream.of(topics).forEach(topic -> request.topics().add(topic.duplicate()));
    return List.copyOf(client.<CreateTopicsResponseData>call(request, version).topics());
  }

  Errors errorOfCreating(CreatableTopic topic) {
    return Errors.forCode(create(7, topic).get(0).errorCode());
  }

  List<CreatePartitionsTopicResult> grow(
      int version, boolean validateOnly, CreatePartitionsTopic... topics) {
    var request = new CreatePartitionsRequestData().setTimeoutMs(60_000);
    Stream.of(topics).forEach(request.setValidateOnly(validateOnly).topics()::add);
    return client.<CreatePartitionsResponseData>call(request, version).results();
  }

  Errors errorOfGrowing(String name, int count) {
    var topic = new CreatePartitionsTopic().setName(name).setCount(count).setAssignments(null);
    return Errors.forCode(grow(3, false, topic).get(0).errorCode());
  }

  List<DeletableTopicResult> delete(int version, DeleteTopicState... topics) {
    var request = new DeleteTopicsRequestData().setTimeoutMs(60_000);
    if (version >= 6) {
      request.setTopics(List.of(topics));
    } else {
      request.setTopicNames(Stream.of(topics).map(DeleteTopicState::name).toList());
    }
    return List.copyOf(client.<DeleteTopicsResponseData>call(request, version).responses());
  }

  Errors errorOfDeleting(int version, String name) {
    return Errors.forCode(delete(version, new DeleteTopicState().setName(name)).get(0).errorCode());
  }

  @Override
  public void close() {
    client.close();
  }
}
