package dev.freshet.server.quorum;

import dev.freshet.server.config.Address;
import dev.freshet.server.config.ClusterConfig.Contact;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Carries Ratis' messages to other voters. Each call blocks a thread that Ratis keeps for it. */
final class RaftSender implements RaftServerRpc {
  private static final long TIMEOUT_MS = Patience.SLOWEST_MS;
  private static final long HAND_OVER_TIMEOUT_MS = 300;
  private static final long PAUSE_AFTER_FAILURE_MS = 100;

  private final Node node;
  private final Patience patience;
  private final RaftFolder folder;
  private final Map<RaftPeerId, Contact> voters = new ConcurrentHashMap<>();

  RaftSender(Node node, RaftFolder folder) {
    this.node = node;
    this.folder = folder;
    patience = new Patience(node.loop()::nowMs);
  }

  Patience patience() {
    return patience;
  }

  /** The settings win over the address that a voter had when it joined, so that it can move. */
  static Contact contactOf(Member voter, List<Contact> configured) {
    return configured.stream()
        .filter(contact -> contact.nodeId() == voter.nodeId())
        .findAny()
        .orElse(new Contact(voter.nodeId(), voter.controllerAddress()));
  }

  @Override
  public void addRaftPeers(Collection<RaftPeer> peers) {
    peers.forEach(
        peer -> voters.put(peer.getId(), contactOf(Member.of(peer), node.config().contacts())));
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    long sinceMs = node.loop().nowMs();
    if (!request.getPreVote()) {
      folder.syncNames(); // The candidate's vote for itself must outlast a power cut.
    }
    return RequestVoteReplyProto.parseFrom(
        send(Call.REQUEST_VOTE, request.getServerRequest(), request, sinceMs));
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
      throws IOException {
    return AppendEntriesReplyProto.parseFrom(
        send(Call.APPEND_ENTRIES, request.getServerRequest(), request));
  }

  @Override
  public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
      throws IOException {
    var reply =
        InstallSnapshotReplyProto.parseFrom(
            send(Call.INSTALL_SNAPSHOT, request.getServerRequest(), request));
    if (reply.getResult() != InstallSnapshotResult.ALREADY_INSTALLED) {
      return reply;
    }
    // Ratis moves on to the entries only after a success, and would offer the snapshot for ever.
    return reply.toBuilder()
        .setServerReply(reply.getServerReply().toBuilder().setSuccess(true))
        .build();
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return StartLeaderElectionReplyProto.parseFrom(
        send(Call.START_ELECTION, request.getServerRequest(), request));
  }

  private byte[] send(Call call, RaftRpcRequestProto header, MessageLite request)
      throws IOException {
    return send(call, header, request, node.loop().nowMs());
  }

  private byte[] send(Call call, RaftRpcRequestProto header, MessageLite request, long sinceMs)
      throws IOException {
    RaftPeerId id = RaftPeerId.valueOf(header.getReplyId());
    Contact target = voters.get(id);
    if (target == null) {
      throw new IOException("The address of " + id + " is unknown");
    }
    byte[] body = new Out().text(id.toString()).raw(request.toByteArray()).toBytes();
    long timeoutMs = call == Call.START_ELECTION ? HAND_OVER_TIMEOUT_MS : TIMEOUT_MS;
    CompletableFuture<In> reply = node.caller().call(target, call, body, timeoutMs);
    // Also if Ratis has stopped waiting by then: an answer that came too late matters most.
    node.loop()
        .when(reply, answered -> patience.waited(node.loop().nowMs() - sinceMs), failure -> {});
    try {
      try {
        return reply.get(2 * timeoutMs, TimeUnit.MILLISECONDS).rest();
      } catch (ExecutionException | TimeoutException e) {
        if (call == Call.INSTALL_SNAPSHOT) {
          Thread.sleep(PAUSE_AFTER_FAILURE_MS); // Ratis repeats this one at once.
        }
        throw new IOException("No answer from " + target.address(), e);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped waiting for " + target.address());
    }
  }

  @Override
  public InetSocketAddress getInetSocketAddress() {
    Address ownAddress = node.self().controllerAddress();
    return InetSocketAddress.createUnresolved(ownAddress.host(), ownAddress.port());
  }

  @Override
  public RpcType getRpcType() {
    return new RaftTransport();
  }

  /** The caller dials again by itself. */
  @Override
  public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

  @Override
  public void start() {}

  @Override
  public void close() {}
}
