package dev.freshet.server.console.ask;

import dev.freshet.server.console.ask.Survey.Commit;
import dev.freshet.server.console.ask.Survey.GroupFacts;
import dev.freshet.server.controls.GroupReporter;
import dev.freshet.server.group.ListedGroups;
import dev.freshet.server.group.Standings;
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
            .coordinator()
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
    boolean consumers = group.protocolType().equals("consumer") || group.type().equals("streams");
    return new GroupReporter(node.groups())
        .describe(group.groupId(), group.type())
        .thenCombine(
            node.groups().standings(group.groupId(), group.type()),
            (found, standings) ->
                isFine(found.error()) && isFine(standings.error())
                    ? Optional.of(new GroupFacts(found.report(), consumers, commitsIn(standings)))
                    : Optional.empty());
  }

  private boolean isFine(Errors error) {
    if (error != Errors.NONE && error != Errors.GROUP_ID_NOT_FOUND) {
      complete = false;
    }
    return error == Errors.NONE;
  }

  private static List<Commit> commitsIn(Standings standings) {
    List<Commit> commits = new ArrayList<>();
    standings
        .partitions()
        .forEach(
            (name, at) ->
                commits.add(new Commit(name.topic(), name.index(), at.offset(), at.doneBeyond())));
    return commits;
  }
}
