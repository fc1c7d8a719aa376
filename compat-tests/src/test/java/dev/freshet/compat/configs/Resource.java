package dev.freshet.compat.configs;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;

/** Something with configs on a broker, and the requests that read and change them. */
record Resource(BrokerProcess broker, ConfigResource.Type type, String name) {
  static Resource of(BrokerProcess broker, Topic topic) {
    return new Resource(broker, ConfigResource.Type.TOPIC, topic.name());
  }

  static Resource newTopic(BrokerProcess broker, Map<String, String> configs) {
    return of(broker, broker.createTopic(1, configs));
  }

  static Resource newGroup(BrokerProcess broker) {
    return new Resource(broker, ConfigResource.Type.GROUP, Names.unique("group"));
  }

  static Resource node(BrokerProcess broker) {
    return new Resource(
        broker, ConfigResource.Type.BROKER, Integer.toString(BrokerProcess.NODE_ID));
  }

  static Resource cluster(BrokerProcess broker) {
    return new Resource(broker, ConfigResource.Type.BROKER, "");
  }

  static AlterableConfig op(OpType operation, String name, String value) {
    return new AlterableConfig().setConfigOperation(operation.id()).setName(name).setValue(value);
  }

  /** Asks for every config, with synonyms. */
  DescribeConfigsRequestData describeRequest() {
    var request = new DescribeConfigsRequestData().setIncludeSynonyms(true);
    request
        .resources()
        .add(
            new DescribeConfigsResource()
                .setResourceType(type.id())
                .setResourceName(name)
                .setConfigurationKeys(null));
    return request;
  }

  DescribeConfigsResult describe(DescribeConfigsRequestData request, int version) {
    DescribeConfigsResponseData answer = (DescribeConfigsResponseData) call(request, version);
    assertThat(answer.results()).hasSize(1);
    return answer.results().get(0);
  }

  Map<String, DescribeConfigsResourceResult> configs() {
    return describe(describeRequest(), 4).configs().stream()
        .collect(toMap(DescribeConfigsResourceResult::name, config -> config));
  }

  /** A config's synonyms, each as "SOURCE name=value". */
  List<String> synonyms(String key) {
    return configs().get(key).synonyms().stream()
        .map(s -> ConfigSource.forId(s.source()) + " " + s.name() + "=" + s.value())
        .toList();
  }

  /** Waits, because Kafka answers a change before its broker has applied it. */
  void awaitConfig(String key, String value, ConfigSource source) {
    Eventually.holds(
        () -> {
          DescribeConfigsResourceResult config = configs().get(key);
          assertThat(config).as(key).isNotNull();
          assertThat(config.value()).as(key).isEqualTo(value);
          assertThat(ConfigSource.forId(config.configSource())).as(key).isEqualTo(source);
        });
  }

  IncrementalAlterConfigsRequestData changeRequest(AlterableConfig... operations) {
    var resource =
        new IncrementalAlterConfigsRequestData.AlterConfigsResource()
            .setResourceType(type.id())
            .setResourceName(name);
    resource.configs().addAll(List.of(operations));
    var request = new IncrementalAlterConfigsRequestData();
    request.resources().add(resource);
    return request;
  }

  List<Errors> change(IncrementalAlterConfigsRequestData request, int version) {
    var answer = (IncrementalAlterConfigsResponseData) call(request, version);
    return answer.responses().stream().map(result -> Errors.forCode(result.errorCode())).toList();
  }

  Errors change(AlterableConfig... operations) {
    return change(changeRequest(operations), 1).get(0);
  }

  void set(String key, String value) {
    assertThat(change(op(OpType.SET, key, value))).isEqualTo(Errors.NONE);
  }

  void delete(String key) {
    assertThat(change(op(OpType.DELETE, key, null))).isEqualTo(Errors.NONE);
  }

  Errors replace(Map<String, String> configs, int version, boolean validateOnly) {
    var resource =
        new AlterConfigsRequestData.AlterConfigsResource()
            .setResourceType(type.id())
            .setResourceName(name);
    configs.forEach(
        (key, value) ->
            resource
                .configs()
                .add(new AlterConfigsRequestData.AlterableConfig().setName(key).setValue(value)));
    var request = new AlterConfigsRequestData().setValidateOnly(validateOnly);
    request.resources().add(resource);
    return Errors.forCode(
        ((AlterConfigsResponseData) call(request, version)).responses().get(0).errorCode());
  }

  private ApiMessage call(ApiMessage request, int version) {
    try (var client = broker.connect()) {
      return client.call(request, version);
    }
  }
}
