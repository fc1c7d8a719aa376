package dev.freshet.server.api.topics;

import static dev.freshet.server.security.acl.Operation.CREATE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE_CONFIGS;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.protocol.Errors;

/**
 * CreateTopics needs Create on the cluster, or on each topic. The answer shows a new topic's shape
 * and configs only with DescribeConfigs on it.
 */
final class CreateTopicsGuard
    extends ItemGuard<CreateTopicsRequestData, CreateTopicsResponseData, CreatableTopic> {
  private CreateTopicsGuard() {
    super(CreateTopicsRequestData::topics, CreateTopicsResponseData::new);
  }

  static Guard<CreateTopicsRequestData, CreateTopicsResponseData> create() {
    return new CreateTopicsGuard().censoring(CreateTopicsGuard::censor);
  }

  private static void censor(Caller caller, CreateTopicsResponseData answer) {
    for (CreatableTopicResult topic : answer.topics()) {
      if (topic.errorCode() == 0 && !caller.access().may(DESCRIBE_CONFIGS, TOPIC, topic.name())) {
        topic.setTopicConfigErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code());
        topic.setNumPartitions(-1).setReplicationFactor((short) -1).setConfigs(List.of());
      } else if (topic.errorCode() == Errors.INVALID_TOPIC_EXCEPTION.code()
          && TopicNames.problem(topic.name()) == null) {
        // The handler's message names the other topic.
        topic.setErrorMessage(
            "The name collides with another: names must differ in more than '.' and '_'.");
      }
    }
  }

  @Override
  protected Errors check(Caller caller, CreatableTopic topic) {
    return caller.mayOnCluster(CREATE) ? Errors.NONE : caller.checkTopic(CREATE, topic.name());
  }

  @Override
  protected void addRefusals(CreateTopicsResponseData answer, List<Denied<CreatableTopic>> denied) {
    KeyedLists.append(
        answer.topics(),
        resultsOf(
            denied,
            (topic, error) ->
                new CreatableTopicResult()
                    .setName(topic.name())
                    .setErrorCode(error.code())
                    .setErrorMessage(null)),
        CreatableTopicResult::name,
        CreatableTopicResult::setName);
  }
}
