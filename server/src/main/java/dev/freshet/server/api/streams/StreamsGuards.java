package dev.freshet.server.api.streams;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.READ;
import static dev.freshet.server.security.acl.ResourceType.GROUP;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.groups.DescribeGuard;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateRequestData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateResponseData;
import org.apache.kafka.common.protocol.Errors;

/** What the APIs of streams groups need of their callers. */
final class StreamsGuards {
  private StreamsGuards() {}

  /** Read on the group and, to join, Describe on every topic of the topology. */
  static Guard<StreamsGroupHeartbeatRequestData, StreamsGroupHeartbeatResponseData> heartbeat() {
    return Guard.needing(
        StreamsGuards::checkHeartbeat,
        (request, version, error) ->
            new StreamsGroupHeartbeatResponseData().setErrorCode(error.code()));
  }

  /** Describe on each group, and on every topic of its topology. */
  static Guard<StreamsGroupDescribeRequestData, StreamsGroupDescribeResponseData> describe() {
    return new DescribeGuard<>(
            StreamsGroupDescribeRequestData::groupIds,
            StreamsGroupDescribeResponseData::new,
            StreamsGroupDescribeResponseData::groups,
            StreamsGroupDescribeResponseData::setGroups,
            StreamsGuards::refused)
        .censoringEach(StreamsGuards::censored);
  }

  static Guard<
          StreamsGroupTopologyDescriptionUpdateRequestData,
          StreamsGroupTopologyDescriptionUpdateResponseData>
      descriptionUpdate() {
    return Guard.needing(
        (caller, request) -> caller.checkGroup(READ, request.groupId()),
        (request, version, error) ->
            new StreamsGroupTopologyDescriptionUpdateResponseData().setErrorCode(error.code()));
  }

  private static Errors checkHeartbeat(Caller caller, StreamsGroupHeartbeatRequestData request) {
    Errors error = caller.checkGroup(READ, request.groupId());
    if (error != Errors.NONE || request.topology() == null) {
      return error;
    }
    return request.topology().subtopologies().stream()
        .flatMap(
            each ->
                Stream.of(
                    each.sourceTopics().stream(),
                    each.repartitionSinkTopics().stream(),
                    each.repartitionSourceTopics().stream().map(topic -> topic.name()),
                    each.stateChangelogTopics().stream().map(topic -> topic.name())))
        .flatMap(names -> names)
        .map(topic -> caller.checkTopic(DESCRIBE, topic))
        .filter(each -> each != Errors.NONE)
        .findFirst()
        .orElse(Errors.NONE);
  }

  private static DescribedGroup censored(Caller caller, DescribedGroup group) {
    if (group.topology() != null) {
      for (var each : group.topology().subtopologies()) {
        if (!Stream.concat(each.sourceTopics().stream(), each.repartitionSinkTopics().stream())
                .allMatch(caller::sees)
            || !Stream.concat(
                    each.repartitionSourceTopics().stream(), each.stateChangelogTopics().stream())
                .allMatch(topic -> caller.sees(topic.name()))) {
          return refused(group.groupId(), Errors.TOPIC_AUTHORIZATION_FAILED)
              .setErrorMessage("The group uses a topic that you may not describe.");
        }
      }
    }
    return group.setAuthorizedOperations(
        caller.operationsOn(GROUP, group.groupId(), group.authorizedOperations()));
  }

  private static DescribedGroup refused(String groupId, Errors error) {
    return new DescribedGroup().setErrorCode(error.code()).setGroupId(groupId);
  }
}
