package dev.freshet.server.console.ask;

import dev.freshet.server.console.ask.Survey.Commit;
import dev.freshet.server.console.ask.Survey.GroupFacts;
import dev.freshet.server.controls.GroupReport;
import dev.freshet.server.controls.GroupReports;
import dev.freshet.server.group.ListedGroups;
import dev.freshet.server.group.offsets.FetchedOffsets;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.runtime.Futures;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.protocol.Errors;

/** One round of asking this broker's coordinator about all its groups at once. */
final class GroupSurvey {
  private static final long TIMEOUT_MS = 1500;

  private final LocalBroker node;
  private volatile boolean complete = true;

  GroupSurvey(LocalBroker node) {
    this.node = node;
  }

  List<GroupFacts> run(int maxGroups) {
    ListedGroups listed =
        node.groups()
            .list()
            .completeOnTimeout(
                new ListedGroups(Errors.REQUEST_TIMED_OUT, List.of()),
                TIMEOUT_MS,
                TimeUnit.MILLISECONDS)
            .join();
    complete = listed.error() == Errors.NONE && listed.groups().size() <= maxGroups;
    List<CompletableFuture<Optional<GroupFacts>>> asked =
        listed.groups().stream()
            .sorted(Comparator.comparing(GroupListing::groupId))
            .limit(maxGroups)
            .map(this::ask)
            .toList();
    Futures.allOf(asked).completeOnTimeout(List.of(), TIMEOUT_MS, TimeUnit.MILLISECONDS).join();
    if (!asked.stream().allMatch(CompletableFuture::isDone)) {
      complete = false;
    }
    return asked.stream().flatMap(each -> each.getNow(Optional.empty()).stream()).toList();
  }

  boolean isComplete() {
    return complete;
  }

  private CompletableFuture<Optional<GroupFacts>> ask(GroupListing group) {
    boolean consumers = group.protocolType().equals("consumer");
    return describe(group)
        .thenCombine(
            node.groups().fetchOffsets(group.groupId(), null, null),
            (report, offsets) ->
                report
                    .filter(unused -> isFine(offsets.error()))
                    .map(found -> new GroupFacts(found, consumers, commitsIn(offsets))));
  }

  private CompletableFuture<Optional<GroupReport>> describe(GroupListing group) {
    String id = group.groupId();
    if (group.type().equalsIgnoreCase("consumer")) {
      return node.groups()
          .describeConsumerGroup(id)
          .thenApply(
              found ->
                  isFine(found.error())
                      ? Optional.of(GroupReports.of(id, found, node.controller().image()))
                      : Optional.empty());
    }
    return node.groups()
        .describe(id)
        .thenApply(
            found ->
                isFine(found.error()) ? Optional.of(GroupReports.of(id, found)) : Optional.empty());
  }

  private boolean isFine(Errors error) {
    if (error != Errors.NONE && error != Errors.GROUP_ID_NOT_FOUND) {
      complete = false;
    }
    return error == Errors.NONE;
  }

  private static List<Commit> commitsIn(FetchedOffsets offsets) {
    List<Commit> commits = new ArrayList<>();
    offsets
        .offsets()
        .forEach(
            (name, commit) -> {
              if (commit.offset() >= 0) {
                commits.add(new Commit(name.topic(), name.index(), commit.offset()));
              }
            });
    return commits;
  }
}
