package dev.freshet.server.api.sharegroups;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeShareGroupOffsets needs Describe on each group and topic. A request for all of a group's
 * topics gets only those.
 */
final class DescribeOffsetsGuard
    implements Guard<DescribeShareGroupOffsetsRequestData, DescribeShareGroupOffsetsResponseData> {

  @Override
  public DescribeShareGroupOffsetsResponseData refuse(
      DescribeShareGroupOffsetsRequestData request, short version, Errors error) {
    return new DescribeShareGroupOffsetsResponseData()
        .setGroups(
            request.groups().stream()
                .map(group -> DescribeOffsetsHandler.failed(group.groupId(), error))
                .toList());
  }

  @Override
  public CompletableFuture<DescribeShareGroupOffsetsResponseData> serve(
      Caller caller,
      DescribeShareGroupOffsetsRequestData request,
      Supplier<CompletableFuture<DescribeShareGroupOffsetsResponseData>> handler) {
    List<DescribeShareGroupOffsetsResponseGroup> deniedGroups =
        ItemGuard.resultsOf(
            ItemGuard.takeDenied(
                request.groups(), group -> caller.checkGroup(DESCRIBE, group.groupId())),
            (group, error) -> DescribeOffsetsHandler.failed(group.groupId(), error));
    Map<String, List<DescribeShareGroupOffsetsResponseTopic>> deniedTopics = new HashMap<>();
    for (var group : request.groups()) {
      if (group.topics() != null) {
        for (var denied :
            ItemGuard.takeDenied(
                group.topics(), topic -> caller.checkTopic(DESCRIBE, topic.topicName()))) {
          var result =
              DescribeOffsetsHandler.blank(denied.item().topicName(), denied.item().partitions());
          result
              .partitions()
              .forEach(
                  each ->
                      each.setErrorCode(denied.error().code())
                          .setErrorMessage(denied.error().message()));
          deniedTopics.computeIfAbsent(group.groupId(), id -> new ArrayList<>()).add(result);
        }
      }
    }
    return caller.amend(
        request.groups().isEmpty()
            ? completedFuture(new DescribeShareGroupOffsetsResponseData())
            : handler.get(),
        answer -> {
          for (var group : answer.groups()) {
            group.topics().removeIf(topic -> !caller.sees(topic.topicName()));
            List<DescribeShareGroupOffsetsResponseTopic> denied =
                deniedTopics.remove(group.groupId());
            if (denied != null && group.errorCode() == Errors.NONE.code()) {
              group.topics().addAll(denied);
            }
          }
          answer.setGroups(ItemGuard.joined(answer.groups(), deniedGroups));
        });
  }
}
