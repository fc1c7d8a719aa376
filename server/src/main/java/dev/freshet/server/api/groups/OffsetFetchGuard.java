package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;

/**
 * OffsetFetch needs Describe on each group and on each topic, and leaves the other topics out of a
 * list of all.
 */
final class OffsetFetchGuard implements Guard<OffsetFetchRequestData, OffsetFetchResponseData> {
  @Override
  public CompletableFuture<OffsetFetchResponseData> serve(
      Caller caller,
      OffsetFetchRequestData request,
      Supplier<CompletableFuture<OffsetFetchResponseData>> handler) {
    if (caller.version() < 8) {
      return serveOne(caller, request, handler);
    }
    List<OffsetFetchResponseGroup> refused =
        ItemGuard.resultsOf(
            ItemGuard.takeDenied(
                request.groups(), group -> caller.checkGroup(DESCRIBE, group.groupId())),
            OffsetFetchGuard::refusedGroup);
    if (request.groups().isEmpty()) {
      return completedFuture(new OffsetFetchResponseData().setGroups(refused));
    }
    Map<String, List<OffsetFetchResponseTopics>> refusedTopics = new HashMap<>();
    for (OffsetFetchRequestGroup group : request.groups()) {
      refusedTopics.putIfAbsent(group.groupId(), takeDeniedTopics(caller, group));
    }
    return caller.amend(
        handler.get(),
        answer -> {
          for (OffsetFetchResponseGroup group : answer.groups()) {
            if (group.errorCode() == 0) {
              var visible = group.topics().stream().filter(topic -> sees(caller, topic)).toList();
              group.setTopics(
                  ItemGuard.joined(
                      visible, refusedTopics.getOrDefault(group.groupId(), List.of())));
            }
          }
          answer.setGroups(ItemGuard.joined(answer.groups(), refused));
        });
  }

  private CompletableFuture<OffsetFetchResponseData> serveOne(
      Caller caller,
      OffsetFetchRequestData request,
      Supplier<CompletableFuture<OffsetFetchResponseData>> handler) {
    short version = caller.version();
    Errors error = caller.checkGroup(DESCRIBE, request.groupId());
    if (error != Errors.NONE) {
      return completedFuture(refuse(request, version, error));
    }
    var denied =
        new OffsetFetchResponseGroup()
            .setTopics(takeDeniedTopics(caller, SingleGroupOffsetFetch.toGroup(request)));
    var refused = SingleGroupOffsetFetch.toResponse(version, request, denied).topics();
    Set<String> refusedNames =
        refused.stream().map(OffsetFetchResponseTopic::name).collect(Collectors.toSet());
    if (request.topics() != null) {
      request.topics().removeIf(topic -> refusedNames.contains(topic.name()));
    }
    return caller.amend(
        handler.get(),
        answer -> {
          if (answer.errorCode() == 0) {
            var visible =
                answer.topics().stream().filter(topic -> caller.sees(topic.name())).toList();
            answer.setTopics(ItemGuard.joined(visible, refused));
          }
        });
  }

  /** A topic that was asked for by id has no name in the answer, and has been checked already. */
  private static boolean sees(Caller caller, OffsetFetchResponseTopics topic) {
    return topic.name().isEmpty() || caller.sees(topic.name());
  }

  private static List<OffsetFetchResponseTopics> takeDeniedTopics(
      Caller caller, OffsetFetchRequestGroup group) {
    if (group.topics() == null) {
      return List.of();
    }
    var denied =
        ItemGuard.takeDenied(
            group.topics(),
            topic ->
                caller.version() >= 10
                    ? caller.checkTopic(DESCRIBE, topic.topicId())
                    : caller.checkTopic(DESCRIBE, topic.name()));
    return ItemGuard.resultsOf(denied, OffsetFetchGuard::refusedTopic);
  }

  @Override
  public OffsetFetchResponseData refuse(
      OffsetFetchRequestData request, short version, Errors error) {
    return version < 8
        ? SingleGroupOffsetFetch.toResponse(
            version, request, new OffsetFetchResponseGroup().setErrorCode(error.code()))
        : new OffsetFetchResponseData()
            .setGroups(request.groups().stream().map(group -> refusedGroup(group, error)).toList());
  }

  private static OffsetFetchResponseGroup refusedGroup(
      OffsetFetchRequestGroup group, Errors error) {
    return new OffsetFetchResponseGroup().setGroupId(group.groupId()).setErrorCode(error.code());
  }

  private static OffsetFetchResponseTopics refusedTopic(
      OffsetFetchRequestTopics topic, Errors error) {
    var result = new OffsetFetchResponseTopics().setName(topic.name()).setTopicId(topic.topicId());
    for (int index : topic.partitionIndexes()) {
      result
          .partitions()
          .add(
              new OffsetFetchResponsePartitions()
                  .setPartitionIndex(index)
                  .setCommittedOffset(-1)
                  .setErrorCode(error.code()));
    }
    return result;
  }
}
