package dev.freshet.server.quorum;

import dev.freshet.server.config.ClusterConfig.Contact;
import dev.freshet.server.quorum.Canvass.Answer;
import dev.freshet.server.quorum.Greeting.Stage;
import dev.freshet.server.runtime.StartupException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides from the controllers' greetings which cluster a starting node belongs to. It does no I/O.
 *
 * <p>With no format step, a voter that was wiped looks like a new one, and two of three that were
 * wiped look like a new cluster. So one is founded only when every listed controller is empty.
 */
final class Formation {
  sealed interface Step {}

  /**
   * @param what words that can follow "Waiting for"
   */
  record Wait(String what) implements Step {}

  record Join(Charter charter) implements Step {}

  /**
   * @param clusterId empty if one has to be made
   */
  record Found(String clusterId, List<Member> voters) implements Step {}

  private final Greeting own;
  private final boolean listed;
  private final List<Answer> all;
  private final List<Answer> others;

  Formation(Greeting own, boolean listed, List<Answer> answers) {
    this.own = own;
    this.listed = listed;
    all = answers;
    others = answers.stream().filter(each -> each.contact().nodeId() != ownId()).toList();
  }

  /** Refuses a node that a listed controller has the id of, or whose cluster is not theirs. */
  void requireWelcome() throws StartupException {
    List<Answer> foreign = new ArrayList<>();
    for (Answer answer : all) {
      Greeting greeting = answer.greeting();
      if (greeting != null
          && greeting.member().nodeId() == ownId()
          && greeting.session() != own.session()) {
        throw new StartupException(
            "Cannot start as node %d: the controller at %s has that id. Give each node its own node.id."
                .formatted(ownId(), answer.contact().address()));
      }
      if (greeting != null && isForeign(greeting)) {
        foreign.add(answer);
      }
    }
    // One stranger among the controllers must not keep the others from starting.
    if (!foreign.isEmpty()
        && (2 * foreign.size() > all.size() || foreign.size() == others.size())) {
      throw ofAnotherCluster(foreign.get(0));
    }
  }

  private boolean isForeign(Greeting other) {
    Charter ours = own.charter();
    Charter theirs = other.charter();
    return ours != null && theirs != null && !ours.groupId().equals(theirs.groupId());
  }

  /** For a node that has no charter yet. */
  Step next() throws StartupException {
    requireWelcome();
    for (Answer answer : others) {
      Greeting greeting = answer.greeting();
      Charter charter = greeting == null ? null : greeting.charter();
      if (greeting != null
          && charter != null
          && (greeting.hasLeader() || own.member().isAmong(charter.founders()))) {
        if (own.stage() == Stage.SINGLE || !agrees(own.clusterId(), charter.clusterId())) {
          throw ofAnotherCluster(answer);
        }
        return new Join(charter);
      }
    }
    if (own.stage() == Stage.SINGLE && !listed) {
      throw new StartupException(
          "The data folder holds a single node, which can only found a cluster, as one of its"
              + " listed controllers. List it in controller.quorum.voters or set log.dirs to"
              + " another folder.");
    }
    if (own.stage() == Stage.ADRIFT && others.isEmpty()) {
      throw new StartupException(
          "The data of cluster %s has no metadata, and no other controller has a copy. Restore the data folder from a backup."
              .formatted(own.clusterId()));
    }
    boolean formed = greetings().anyMatch(greeting -> greeting.stage() == Stage.FORMED);
    return formed || !listed || own.stage() == Stage.ADRIFT ? new Wait(leaderless()) : found();
  }

  private Step found() throws StartupException {
    List<String> missing = new ArrayList<>();
    String clusterId = own.clusterId();
    for (Answer answer : others) {
      Greeting greeting = answer.greeting();
      if (greeting == null || greeting.stage() != Stage.EMPTY || !isAsListed(answer, greeting)) {
        missing.add(describe(answer));
      } else if (!agrees(clusterId, greeting.clusterId())) {
        throw new StartupException(
            "Cannot form a cluster with the id %s, since the controller at %s is set to %s. Give all the same CLUSTER_ID, or none."
                .formatted(clusterId, answer.contact().address(), greeting.clusterId()));
      } else if (clusterId.isEmpty()) {
        clusterId = greeting.clusterId();
      }
    }
    if (!missing.isEmpty()) {
      return new Wait(
          "every listed controller, to form a new cluster: " + String.join("; ", missing));
    }
    if (own.stage() == Stage.SINGLE) {
      return new Found(clusterId, List.of(own.member()));
    }
    List<Member> voters =
        Stream.concat(Stream.of(own), greetings())
            .map(Greeting::member)
            .sorted(Comparator.comparingInt(Member::nodeId))
            .toList();
    return voters.get(0).nodeId() == ownId()
        ? new Found(clusterId, voters)
        : new Wait("node " + voters.get(0).nodeId() + " to form the cluster");
  }

  /** Nodes whose lists differ could each found a cluster, with a voter in common. */
  private boolean isAsListed(Answer answer, Greeting greeting) {
    int listedId = answer.contact().nodeId();
    return (listedId == Contact.UNKNOWN_ID || listedId == greeting.member().nodeId())
        && greeting.quorumIds().equals(own.quorumIds())
        && Set.copyOf(own.quorumIds()).size() == all.size();
  }

  /** What a node waits for whose cluster has no leader that it knows of. */
  String leaderless() {
    String text =
        "a majority of the voters to elect a leader"
            + others.stream().map(answer -> "; " + describe(answer)).collect(Collectors.joining());
    return !listed && others.size() == 1 && others.get(0).silence().startsWith("Connection refused")
        ? text + ". A single node admits others only with freshet.quorum.enable=true"
        : text;
  }

  private String describe(Answer answer) {
    Greeting greeting = answer.greeting();
    if (greeting == null) {
      String silence = answer.silence();
      boolean hangsUp =
          silence.startsWith("Network closed") || silence.startsWith("Connection reset");
      return "%s does not answer (%s%s)"
          .formatted(
              answer.contact().address(),
              silence,
              hangsUp ? ": is it a controller listener, with the same protocol?" : "");
    }
    String state =
        switch (greeting.stage()) {
          case EMPTY -> "is empty and lists the controllers " + greeting.quorumIds();
          case SINGLE -> "has the data of a single node";
          case ADRIFT -> "has data of cluster " + greeting.clusterId() + " but no metadata";
          case FORMED ->
              (isForeign(greeting) ? "is in another cluster, " : "is in cluster ")
                  + greeting.clusterId();
        };
    return "node " + greeting.member().nodeId() + " at " + answer.contact().address() + " " + state;
  }

  private StartupException ofAnotherCluster(Answer answer) {
    return new StartupException(
        "This node's data or settings are of cluster %s, but the controller at %s is in another cluster, with the id %s. Correct the list of controllers or CLUSTER_ID, or set log.dirs to an empty folder."
            .formatted(
                own.clusterId(),
                answer.contact().address(),
                Objects.requireNonNull(answer.greeting()).clusterId()));
  }

  private Stream<Greeting> greetings() {
    return others.stream().map(Answer::greeting).filter(Objects::nonNull);
  }

  private int ownId() {
    return own.member().nodeId();
  }

  private static boolean agrees(String one, String other) {
    return one.isEmpty() || other.isEmpty() || one.equals(other);
  }
}
