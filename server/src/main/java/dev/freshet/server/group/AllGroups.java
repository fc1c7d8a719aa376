package dev.freshet.server.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.Futures;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A broker's groups of every kind, for the parts that watch them.
 *
 * @param shares makes the parts of share groups when it is first called
 */
public record AllGroups(
    GroupCoordinator coordinator,
    Supplier<ShareGroupCoordinator> shares,
    Supplier<MetadataImage> image) {

  /** Takes the group's type as ListGroups gives it. */
  public CompletableFuture<Standings> standings(String groupId, String type) {
    return type.equals("share")
        ? shares.get().progress(groupId).thenApply(found -> Standings.of(found, image.get()))
        : coordinator.fetchOffsets(groupId, null, null).thenApply(Standings::of);
  }

  /** One answer for each partition of the coordinator: empty if its state cannot be had now. */
  public List<CompletableFuture<Optional<List<GroupProgress>>>> progress() {
    return coordinator.progress().stream()
        .map(part -> part.thenCompose(this::withShareStates))
        .toList();
  }

  private CompletableFuture<Optional<List<GroupProgress>>> withShareStates(
      Optional<List<GroupProgress>> part) {
    return part.isEmpty()
        ? completedFuture(part)
        : Futures.allOf(part.get().stream().map(this::withShareState).toList())
            .thenApply(Optional::of);
  }

  private CompletableFuture<GroupProgress> withShareState(GroupProgress group) {
    return group.type().equals("share")
        ? standings(group.groupId(), group.type())
            .thenApply(
                found ->
                    new GroupProgress(group.groupId(), group.type(), group.rebalances(), found))
        : completedFuture(group);
  }
}
