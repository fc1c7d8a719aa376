package dev.freshet.server.quorum;

import dev.freshet.server.config.Address;
import dev.freshet.server.config.ClusterConfig;
import dev.freshet.server.quorum.Greeting.Stage;
import dev.freshet.server.runtime.Ids;
import dev.freshet.server.runtime.StartWait;
import dev.freshet.server.runtime.StartupException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A starting node's way into its cluster: it finds or founds one, and is admitted by the leader.
 */
final class Entrance {
  private static final Logger LOG = LoggerFactory.getLogger(Entrance.class);
  private static final LeaderLink.Terms ADMIT = new LeaderLink.Terms(1000, 3000, true);

  private final Node node;
  private final QuorumFolder folder;
  private final Heritage heritage;
  private final LeaderLink link;
  private final RandomGenerator random;
  private final Canvass canvass;
  private final long session;
  private volatile @Nullable Charter charter;

  Entrance(
      Node node, QuorumFolder folder, Heritage heritage, LeaderLink link, RandomGenerator random)
      throws IOException {
    this.node = node;
    this.folder = folder;
    this.heritage = heritage;
    this.link = link;
    this.random = random;
    canvass = new Canvass(node);
    session = random.nextLong();
    charter = folder.charter();
  }

  /** This node as its folder names it, or under a new name if the folder has lost its votes. */
  static Member identify(
      int nodeId,
      ClusterConfig config,
      QuorumFolder folder,
      Heritage heritage,
      RandomGenerator random)
      throws IOException, StartupException {
    Address address = config.isController() ? config.controllerAddress() : null;
    Member stored = folder.member(address);
    Charter charter = folder.charter();
    if (charter != null && stored == null) {
      throw new DamageException("its name is missing");
    }
    if (charter != null && stored != null && stored.nodeId() != nodeId) {
      throw new StartupException(
          "The data folder belongs to node %d, but node.id is %d. Set node.id=%d or set log.dirs to another folder."
              .formatted(stored.nodeId(), nodeId, stored.nodeId()));
    }
    boolean lost = charter != null && config.isController() && !folder.raft(charter).exists();
    if (charter == null || lost) {
      folder.requireNoEntries();
    }
    // Data of a cluster with no charter means that the charter was lost, and maybe votes with it.
    boolean adrift = charter == null && heritage.clusterId() != null;
    if (stored != null && stored.nodeId() == nodeId && !lost && !adrift) {
      return stored;
    }
    Uuid directoryId =
        Objects.requireNonNullElseGet(heritage.directoryId(), () -> Ids.random(random));
    var member = new Member(nodeId, directoryId, random.nextLong(), address);
    folder.store(member);
    if (charter != null) {
      folder.raft(charter).create(null);
    }
    return member;
  }

  Greeting greeting() {
    Charter known = charter;
    String clusterId =
        Objects.requireNonNullElse(heritage.clusterId(), node.config().clusterId().orElse(""));
    Stage stage = heritage.clusterId() == null ? Stage.EMPTY : Stage.ADRIFT;
    if (known != null) {
      stage = Stage.FORMED;
      clusterId = known.clusterId();
    } else if (heritage.singleNode() != null) {
      stage = Stage.SINGLE;
    }
    return new Greeting(
        node.self(), session, stage, clusterId, canvass.quorumIds(), known, link.hasLeader());
  }

  /** Blocks until this node's cluster is known, and stored. */
  Charter settle(StartWait wait) throws IOException, StartupException {
    canvass.start();
    var never = new CompletableFuture<Void>();
    while (!canvass.hasTriedOwnAddress()) {
      wait.briefly(never, "an answer from this node's own address");
    }
    formation().requireWelcome();
    Charter settled = charter;
    while (settled == null) {
      Formation.Step step = formation().next();
      if (step instanceof Formation.Wait pending) {
        wait.briefly(never, pending.what());
      } else if (step instanceof Formation.Join join) {
        settled = commit(join.charter(), null);
      } else if (step instanceof Formation.Found found) {
        settled = found(found);
      }
    }
    for (String id : Arrays.asList(heritage.clusterId(), node.config().clusterId().orElse(null))) {
      if (id != null && !id.equals(settled.clusterId())) {
        throw new StartupException(
            "This node's metadata is of cluster %s, but its other data or its settings are of %s. Correct CLUSTER_ID or log.dirs."
                .formatted(settled.clusterId(), id));
      }
    }
    return settled;
  }

  private Charter found(Formation.Found found) throws IOException {
    String clusterId =
        found.clusterId().isEmpty() ? Ids.random(random).toString() : found.clusterId();
    byte[] single = heritage.singleNode();
    LOG.info(
        "Forming cluster {} {}",
        clusterId,
        single == null
            ? "with the voters " + found.voters().stream().map(Member::nodeId).toList()
            : "from this single node's metadata");
    return commit(
        new Charter(clusterId, Ids.random(random), found.voters()),
        single == null ? null : History.startingWith(1, single));
  }

  private Charter commit(Charter chosen, @Nullable History seed) throws IOException {
    if (node.config().isController()) {
      folder.raft(chosen).create(seed);
    }
    folder.store(chosen);
    charter = chosen;
    return chosen;
  }

  /** Blocks until a leader has seen that no other running node has this one's id. */
  void awaitAdmission(StartWait wait) throws StartupException {
    CompletableFuture<In> reply = link.send(Call.ADMIT, new Out(), ADMIT);
    // A sole voter leads at once, in the wrong cluster too, so it hears the others out.
    while (!reply.isDone()
        || reply.isCompletedExceptionally()
        || (link.voters().size() == 1 && !canvass.hasTriedAll())) {
      if (reply.isCompletedExceptionally()) {
        reply = link.send(Call.ADMIT, new Out(), ADMIT);
      }
      Formation formation = formation();
      formation.requireWelcome();
      wait.briefly(
          reply.isDone() ? new CompletableFuture<Void>() : reply,
          link.hasLeader() ? "the leader to admit this node" : formation.leaderless());
    }
    formation().requireWelcome();
    canvass.stop();
    if (Verdict.read(reply.join()).error() != Errors.NONE) {
      throw new StartupException(
          "Cannot start as node %d: another running node of the cluster has that id. Give each node its own node.id."
              .formatted(node.self().nodeId()));
    }
  }

  private Formation formation() {
    return new Formation(greeting(), node.config().isListed(), canvass.answers());
  }
}
