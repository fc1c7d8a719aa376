package dev.freshet.server.quorum;

import dev.freshet.server.quorum.QuorumStatus.Replica;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whom a leader has heard from in its term, and so who may belong. The loop owns its state. */
final class Roster {
  private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

  /** A running node fetches several times within this. */
  private static final long SILENCE_MS = 3 * LeaderTerm.POLL_MS;

  private static final long FORGET_MS = 300_000;
  private static final long NEVER = Long.MIN_VALUE / 2;

  private record Sighting(Member member, long sequence, long atMs, long caughtUpMs) {}

  private final Loop loop;
  private final RaftNode raft;
  private final long sinceMs;
  private final Map<String, Sighting> sightings = new HashMap<>();

  /** When each node that has to wait first asked to be admitted. */
  private final Map<String, Long> applicants = new HashMap<>();

  private boolean changing;

  Roster(Loop loop, RaftNode raft) {
    this.loop = loop;
    this.raft = raft;
    sinceMs = loop.nowMs();
  }

  void heardFrom(Member member, long sequence, boolean caughtUp) {
    long nowMs = loop.nowMs();
    long caughtUpMs = caughtUp ? nowMs : sightingOf(member).caughtUpMs();
    sightings.put(member.name(), new Sighting(member, sequence, nowMs, caughtUpMs));
  }

  /** Lets a starting node in, once any other node with its id has fallen silent. */
  CompletableFuture<byte[]> admit(Member member) {
    List<Member> voters = raft.view().voters();
    if (!member.isAmong(voters)) {
      long askedMs = applicants.computeIfAbsent(member.name(), name -> loop.nowMs());
      long rivalMs = rivalHeardMs(member, voters);
      if (rivalMs > askedMs + LeaderTerm.POLL_MS) {
        applicants.remove(member.name());
        return new Verdict(Errors.DUPLICATE_BROKER_REGISTRATION, "").reply();
      }
      if (isRecent(rivalMs)) {
        return Declined.future("another node had the id " + member.nodeId() + " a moment ago");
      }
    }
    applicants.remove(member.name());
    sightings.values().removeIf(sighting -> sighting.member().nodeId() == member.nodeId());
    heardFrom(member, 0, false);
    return Verdict.DONE.reply();
  }

  /** Gives a controller a vote, in place of an earlier store of the same node. */
  CompletableFuture<byte[]> join(Member member) {
    List<Member> voters = raft.view().voters();
    if (member.isAmong(voters)) {
      return changing ? Declined.future("the voters are being changed") : Verdict.DONE.reply();
    }
    if (isRecent(rivalHeardMs(member, voters))) {
      return Declined.future("another node has the id " + member.nodeId());
    }
    List<Member> next = new ArrayList<>(voters);
    next.removeIf(voter -> voter.nodeId() == member.nodeId());
    next.add(member);
    return change(voters, next);
  }

  CompletableFuture<byte[]> addVoter(int nodeId, Uuid directoryId) {
    if (raft.view().voters().stream().anyMatch(voter -> voter.nodeId() == nodeId)) {
      return new Verdict(Errors.DUPLICATE_VOTER, "Node " + nodeId + " is a voter already.").reply();
    }
    for (Sighting sighting : sightings.values()) {
      Member member = sighting.member();
      if (is(member, nodeId, directoryId)
          && member.address() != null
          && isRecent(sighting.atMs())) {
        return join(member);
      }
    }
    return refuseOnceAllAreHeard(
        "No running controller has the id %d and the directory id %s. Start it first."
            .formatted(nodeId, directoryId));
  }

  CompletableFuture<byte[]> removeVoter(int nodeId, Uuid directoryId) {
    List<Member> voters = raft.view().voters();
    List<Member> next = voters.stream().filter(voter -> !is(voter, nodeId, directoryId)).toList();
    if (next.size() == voters.size()) {
      String message =
          "No voter has the id %d and the directory id %s.".formatted(nodeId, directoryId);
      return new Verdict(Errors.VOTER_NOT_FOUND, message).reply();
    }
    long running = next.stream().filter(voter -> isRecent(sightingOf(voter).atMs())).count();
    if (2 * running <= next.size()) {
      return refuseOnceAllAreHeard(
          "Without node %d no majority of voters would be running. Start or add another first."
              .formatted(nodeId));
    }
    return change(voters, next);
  }

  private CompletableFuture<byte[]> refuseOnceAllAreHeard(String message) {
    return isRecent(sinceMs)
        ? Declined.future(message)
        : new Verdict(Errors.INVALID_REQUEST, message).reply();
  }

  private CompletableFuture<byte[]> change(List<Member> voters, List<Member> next) {
    if (changing) {
      return Declined.future("the voters are being changed");
    }
    CompletableFuture<Void> change = raft.changeVoters(voters, next);
    changing = true;
    return change
        .whenCompleteAsync((done, failure) -> changing = false, loop)
        .thenCompose(
            done -> {
              LOG.info(
                  "The voters are now {}", next.stream().map(Member::nodeId).sorted().toList());
              return Verdict.DONE.reply();
            });
  }

  QuorumStatus describe(View view, long lastSequence) {
    sightings.values().removeIf(sighting -> loop.nowMs() - sighting.atMs() > FORGET_MS);
    long nowMs = loop.nowMs();
    long wallMs = System.currentTimeMillis();
    List<Replica> voters = new ArrayList<>();
    for (Member voter : view.voters()) {
      Sighting sighting =
          voter.nodeId() == view.nodeId()
              ? new Sighting(sightingOf(voter).member(), lastSequence, nowMs, nowMs)
              : sightingOf(voter);
      voters.add(replica(sighting, wallMs - nowMs));
    }
    List<Replica> observers =
        sightings.values().stream()
            .filter(sighting -> !sighting.member().isAmong(view.voters()))
            .map(sighting -> replica(sighting, wallMs - nowMs))
            .sorted(Comparator.comparingInt(Replica::nodeId))
            .toList();
    return new QuorumStatus(view.nodeId(), view.term(), lastSequence, voters, observers);
  }

  private static Replica replica(Sighting sighting, long toWallMs) {
    Member member = sighting.member();
    return new Replica(
        member.nodeId(),
        member.directoryId(),
        member.address(),
        sighting.sequence(),
        sighting.atMs() == NEVER ? -1 : sighting.atMs() + toWallMs,
        sighting.caughtUpMs() == NEVER ? -1 : sighting.caughtUpMs() + toWallMs);
  }

  /**
   * When another store with a node's id was last heard. A voter counts as heard at the election.
   */
  private long rivalHeardMs(Member member, List<Member> voters) {
    boolean ofVoter = voters.stream().anyMatch(voter -> voter.nodeId() == member.nodeId());
    long heardMs = ofVoter ? sinceMs : NEVER;
    for (Sighting sighting : sightings.values()) {
      Member other = sighting.member();
      if (other.nodeId() == member.nodeId() && !other.name().equals(member.name())) {
        heardMs = Math.max(heardMs, sighting.atMs());
      }
    }
    return heardMs;
  }

  private Sighting sightingOf(Member member) {
    return sightings.getOrDefault(member.name(), new Sighting(member, -1, NEVER, NEVER));
  }

  private boolean isRecent(long atMs) {
    return loop.nowMs() - atMs < SILENCE_MS;
  }

  private static boolean is(Member member, int nodeId, Uuid directoryId) {
    return member.nodeId() == nodeId && member.directoryId().equals(directoryId);
  }
}
