package dev.freshet.server.quorum;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A controller's Ratis server. Ratis closes one that loses its vote, so it can be opened again. The
 * monitor guards opening and closing; all else may be called from any thread.
 */
final class RaftNode implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RaftNode.class);

  private record Running(RaftServer server, RaftServer.Division division, RaftReceiver receiver) {}

  private final Loop loop;
  private final Member self;
  private final Charter charter;
  private final RaftFolder folder;
  private final RaftSender sender;
  private final Supplier<LogMachine> machines;
  private final ClientId clientId = ClientId.randomId();
  private final AtomicLong callIds = new AtomicLong();
  private volatile @Nullable Running running;
  private boolean closed;

  RaftNode(
      Loop loop,
      Member self,
      Charter charter,
      RaftFolder folder,
      RaftSender sender,
      Supplier<LogMachine> machines) {
    this.loop = loop;
    this.self = self;
    this.charter = charter;
    this.folder = folder;
    this.sender = sender;
    this.machines = machines;
  }

  /** Blocks. A node that is no founder starts with no voters, and waits for a leader's entries. */
  synchronized void open() throws IOException {
    if (closed || isOpen()) {
      return;
    }
    stop();
    folder.recover();
    List<Member> first = self.isAmong(charter.founders()) ? charter.founders() : List.of();
    RaftServer server =
        RaftServer.newBuilder()
            .setServerId(self.raftId())
            .setGroup(RaftGroup.valueOf(charter.raftGroupId(), peers(first)))
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setStateMachine(machines.get())
            .setProperties(RatisSettings.of(folder.root(), sender.patience()))
            .setParameters(RaftTransport.using(sender))
            .build();
    try {
      RaftServer.Division division = server.getDivision(charter.raftGroupId());
      sender.patience().installIn(division);
      server.start();
      running =
          new Running(server, division, new RaftReceiver(loop, server, folder, sender.patience()));
    } catch (IOException | RuntimeException e) {
      server.close();
      throw new IOException(Declined.unwrap(e));
    }
  }

  boolean isOpen() {
    Running now = running;
    return now != null && now.division().getInfo().isAlive();
  }

  void keepPace() {
    Running now = running;
    if (now != null) {
      RatisSettings.pace(now.server().getProperties(), sender.patience());
    }
  }

  View view() {
    Running now = running;
    if (now == null) {
      return new View(self.nodeId(), View.NO_TERM, List.of());
    }
    DivisionInfo info = now.division().getInfo();
    long term = info.getCurrentTerm();
    boolean leads = info.isAlive() && info.isLeaderReady() && info.getCurrentTerm() == term;
    List<Member> voters =
        now.division().getRaftConf().getCurrentPeers().stream()
            .map(Member::of)
            .sorted(Comparator.comparingInt(Member::nodeId))
            .toList();
    return new View(self.nodeId(), leads ? term : View.NO_TERM, voters);
  }

  /** On the loop. */
  CompletableFuture<byte[]> receive(Call call, byte[] message) {
    Running now = running;
    return now == null || !isOpen()
        ? Declined.future("node " + self.nodeId() + " is not running its part of the quorum")
        : now.receiver().receive(call, message);
  }

  /** Completes once the command is committed and applied here. */
  CompletableFuture<Void> submit(Command command) {
    RaftClientRequest request =
        RaftClientRequest.newBuilder()
            .setClientId(clientId)
            .setServerId(self.raftId())
            .setGroupId(charter.raftGroupId())
            .setCallId(callIds.incrementAndGet())
            .setType(RaftClientRequest.writeRequestType())
            .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(command.toBytes())))
            .build();
    return loop.offload(() -> server().submitClientRequestAsync(request))
        .thenAccept(RaftNode::requireSuccess);
  }

  /** Ratis first lets each new voter catch up, and fails if the voters are no longer as seen. */
  CompletableFuture<Void> changeVoters(List<Member> seen, List<Member> next) {
    var arguments =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(peers(seen))
            .setServersInNewConf(peers(next))
            .build();
    var request =
        new SetConfigurationRequest(
            clientId, self.raftId(), charter.raftGroupId(), callIds.incrementAndGet(), arguments);
    return loop.offload(
            () -> {
              CompletableFuture<RaftClientReply> reply = server().setConfigurationAsync(request);
              // Ratis learns that a voter lacks nothing only when it accepts an entry.
              return reply.isDone()
                  ? reply
                  : submit(Command.barrier())
                      .handle((done, failure) -> true)
                      .thenCompose(any -> reply);
            })
        .thenAccept(RaftNode::requireSuccess);
  }

  private RaftServer server() throws Declined {
    Running now = running;
    if (now == null) {
      throw new Declined("node " + self.nodeId() + " is stopping");
    }
    return now.server();
  }

  private static void requireSuccess(RaftClientReply reply) {
    if (!reply.isSuccess()) {
      throw new CompletionException(reply.getException());
    }
  }

  private static List<RaftPeer> peers(List<Member> members) {
    return members.stream().map(Member::raftPeer).toList();
  }

  private void stop() throws IOException {
    Running now = running;
    running = null;
    if (now != null) {
      now.server().close();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    Running now = running;
    View view = view();
    TermIndex last =
        now != null && view.leads() ? now.division().getRaftLog().getLastEntryTermIndex() : null;
    stop();
    for (Member voter : view.voters()) {
      if (last != null && voter.nodeId() != self.nodeId() && urgeToStand(voter, last)) {
        return;
      }
    }
  }

  /** Spares the others the wait for an election timeout. A voter that is behind declines. */
  private boolean urgeToStand(Member voter, TermIndex last) {
    var header =
        RaftRpcRequestProto.newBuilder()
            .setRequestorId(self.raftId().toByteString())
            .setReplyId(voter.raftId().toByteString())
            .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(charter.raftGroupId()));
    var request =
        StartLeaderElectionRequestProto.newBuilder()
            .setServerRequest(header)
            .setLeaderLastEntry(last.toProto());
    try {
      return sender.startLeaderElection(request.build()).getServerReply().getSuccess();
    } catch (IOException e) {
      LOG.debug("Node {} did not take over", voter.nodeId(), e);
      return false;
    }
  }
}
