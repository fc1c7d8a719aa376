package dev.freshet.server.group;

import dev.freshet.server.group.streams.StreamsAnswer;
import dev.freshet.server.group.streams.StreamsGroupDescription;
import dev.freshet.server.group.streams.StreamsHeartbeat;
import java.util.concurrent.CompletableFuture;

/** The broker's streams groups, under the rules of the {@link GroupCoordinator} that holds them. */
public final class StreamsGroupCoordinator {
  private final GroupCoordinator groups;

  public StreamsGroupCoordinator(GroupCoordinator groups) {
    this.groups = groups;
  }

  /** Takes a heartbeat that has passed its {@linkplain StreamsHeartbeat#check check}. */
  public CompletableFuture<StreamsAnswer> heartbeat(StreamsHeartbeat request) {
    return groups.submitNamed(
        request.groupId(),
        (state, reply) -> state.streams().heartbeat(request, reply),
        error -> new StreamsAnswer.Refused(error, null));
  }

  public CompletableFuture<StreamsGroupDescription> describe(String groupId) {
    return groups.submitNamed(
        groupId,
        (state, reply) -> reply.send(state.streams().describe(groupId)),
        error -> StreamsGroupDescription.failed(error, null));
  }
}
