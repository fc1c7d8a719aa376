package dev.freshet.compat.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Sets topics up over a raw connection, which is far quicker than starting an Admin for each. */
final class Topics {
  private Topics() {}

  static Topic create(RawClient client, String name, int partitions, Map<String, String> configs) {
    var topic =
        new CreatableTopic()
            .setName(name)
            .setNumPartitions(partitions)
            .setReplicationFactor((short) 1);
    configs.forEach(
        (key, value) ->
            topic.configs().add(new CreatableTopicConfig().setName(key).setValue(value)));
    var request = new CreateTopicsRequestData();
    request.topics().add(topic);
    var result = client.<CreateTopicsResponseData>call(request, 7).topics().find(name);
    assertThat(Errors.forCode(result.errorCode()))
        .as("creating %s: %s", name, result.errorMessage())
        .isEqualTo(Errors.NONE);
    awaitServed(client, name, partitions);
    return new Topic(name, result.topicId());
  }

  static void awaitServed(RawClient client, String name, int partitions) {
    for (int index = 0; index < partitions; index++) {
      var request = Requests.listOffsets(name, index, Requests.LATEST);
      Eventually.holds(
          () -> assertThat(client.listOffsets(request, 7).errorCode()).as(name).isZero());
    }
  }
}
