package dev.freshet.server.quorum;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ClusterConfig;
import dev.freshet.server.metadata.MetadataLog;
import dev.freshet.server.quorum.LeaderLink.Terms;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.runtime.StartWait;
import dev.freshet.server.runtime.StartupException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's hold on the metadata log of its cluster, in any role. Futures complete on a thread
 * that must not be blocked.
 */
public final class Quorum implements MetadataLog {
  private static final int MAX_ENTRY_BYTES = 64 << 20;
  private static final Logger LOG = LoggerFactory.getLogger(Quorum.class);
  private static final Terms UNTIL_ANSWERED = new Terms(10_000, 10_000, true);
  private static final Terms QUESTION = new Terms(1000, 15_000, false);
  private static final Terms VOTER_CHANGE = new Terms(10_000, 60_000, false);

  private final BrokerConfig config;
  private final QuorumFolder folder;
  private final RandomGenerator random;
  private final Consumer<Throwable> onFatal;
  private final Loop loop;
  private final Parts parts = new Parts();
  private volatile @Nullable Joined joined;
  private volatile boolean closed;

  private record Joined(
      Member self, Charter charter, LeaderLink link, Feed feed, @Nullable Voter voter) {}

  /** Nothing is open before {@link #enter}, but this must be closed all the same. */
  public Quorum(
      BrokerConfig config,
      QuorumFolder folder,
      RandomGenerator random,
      Consumer<Throwable> onFatal) {
    this.config = config;
    this.folder = folder;
    this.random = random;
    this.onFatal = onFatal;
    parts.own(folder);
    loop = new Loop(onFatal);
    parts.own(loop);
  }

  /**
   * Blocks until the cluster is formed, has a leader, and has admitted this node.
   *
   * @param tls null if the controller listener is plain
   */
  public void enter(Heritage heritage, Links links, @Nullable ControllerTls tls, StartWait wait)
      throws StartupException {
    ClusterConfig cluster = config.cluster();
    try {
      folder.claim();
      Member self = Entrance.identify(config.nodeId(), cluster, folder, heritage, random);
      var node = new Node(self, cluster, loop, new Caller(loop, self, links, tls), onFatal);
      parts.own(node.caller()::close);
      var link = new LeaderLink(node);
      var entrance = new Entrance(node, folder, heritage, link, random);
      if (cluster.isController()) {
        Service service =
            (call, caller, groupId, request) ->
                call == Call.HELLO
                    ? CompletableFuture.completedFuture(entrance.greeting().toBytes())
                    : serve(call, caller, groupId, request);
        node.caller().shortCircuit(service);
        var listener = new ControllerListener(loop, self.nodeId(), links, tls, service);
        parts.own(listener);
        listener.bind(cluster.controllerBindAddress());
      }
      takePart(node, entrance.settle(wait), link);
      entrance.awaitAdmission(wait);
      if (cluster.joinsByItself()) {
        askForVote(link);
      }
    } catch (IOException e) {
      throw folder.unusable(e);
    }
  }

  private void takePart(Node node, Charter charter, LeaderLink link) throws IOException {
    node.caller().enter(charter);
    var feed = new Feed(loop, link);
    Voter voter = null;
    if (node.config().isController()) {
      voter = new Voter(node, charter, folder.raft(charter), feed, link);
      parts.own(voter);
      voter.start();
    }
    parts.own(link::close);
    parts.own(feed::close);
    joined = new Joined(node.self(), charter, link, feed, voter);
    link.start();
  }

  private CompletableFuture<byte[]> serve(Call call, Member caller, Uuid groupId, In request) {
    Joined now = joined;
    Voter voter = now == null ? null : now.voter();
    if (now == null || voter == null) {
      return Declined.future("node " + config.nodeId() + " has not found its cluster yet");
    }
    return groupId.equals(now.charter().groupId())
        ? voter.serve(call, caller, request)
        : Declined.future("node " + config.nodeId() + " is in another cluster");
  }

  /** Only until it has had one, so that a vote that an operator takes away stays away. */
  private void askForVote(LeaderLink link) {
    if (!closed && !joined().self().isAmong(link.voters())) {
      loop.when(
          link.send(Call.JOIN, new Out(), VOTER_CHANGE),
          granted -> LOG.info("This controller has caught up and votes now"),
          failure -> {
            if (!closed) {
              LOG.warn("This controller has no vote yet: {}", failure.getMessage());
              loop.after(LeaderTerm.POLL_MS, () -> askForVote(link));
            }
          });
    }
  }

  private Joined joined() {
    return requireNonNull(joined);
  }

  public String clusterId() {
    return joined().charter().clusterId();
  }

  /** The id that the data folder with the metadata must be given, if it has none. */
  public Uuid directoryId() {
    return joined().self().directoryId();
  }

  @Override
  public void follow(MetadataLog.Follower follower) {
    joined().feed().follow(follower);
  }

  @Override
  public CompletableFuture<Boolean> append(long sequence, byte[] entry) {
    if (entry.length > MAX_ENTRY_BYTES) {
      return Declined.future("a change of metadata may have at most " + MAX_ENTRY_BYTES + " bytes");
    }
    Out request = new Out().int64(sequence).int64(random.nextLong()).raw(entry);
    return send(Call.APPEND, request, UNTIL_ANSWERED, In::flag);
  }

  @Override
  public CompletableFuture<Long> latestSequence() {
    return send(Call.LATEST_SEQUENCE, new Out(), UNTIL_ANSWERED, In::int64);
  }

  @Override
  public CompletableFuture<byte[]> ask(byte[] question) {
    return send(Call.ASK, new Out().raw(question), QUESTION, In::rest);
  }

  @Override
  public void compact(long sequence, byte[] snapshot) {
    Voter voter = joined().voter();
    if (voter != null) {
      voter.compact(sequence, snapshot);
    }
  }

  public CompletableFuture<QuorumStatus> describe() {
    return send(Call.DESCRIBE, new Out(), UNTIL_ANSWERED, QuorumStatus::read);
  }

  /** Gives a vote to a running controller, once that has caught up. */
  public CompletableFuture<Verdict> addVoter(int nodeId, Uuid directoryId) {
    return send(
        Call.ADD_VOTER, new Out().int32(nodeId).id(directoryId), VOTER_CHANGE, Verdict::read);
  }

  public CompletableFuture<Verdict> removeVoter(int nodeId, Uuid directoryId) {
    return send(
        Call.REMOVE_VOTER, new Out().int32(nodeId).id(directoryId), VOTER_CHANGE, Verdict::read);
  }

  private <T> CompletableFuture<T> send(Call call, Out body, Terms terms, Function<In, T> reader) {
    return joined().link().send(call, body, terms).thenApply(reader);
  }

  @Override
  public synchronized void close() {
    closed = true;
    parts.close();
  }
}
