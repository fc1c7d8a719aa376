package dev.freshet.server.quorum;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftServer;

/** Hands the messages of other voters to one running Ratis server. The loop owns its state. */
final class RaftReceiver {
  private final Loop loop;
  private final RaftServer server;
  private final RaftFolder folder;
  private final Patience patience;

  /** The term of the last entries or heartbeat, and when they were answered. */
  private volatile long heardTerm = View.NO_TERM;

  private volatile long heardAtMs;

  /**
   * Writes go one at a time, or a repeated one would be acknowledged before the first is synced.
   */
  private CompletableFuture<byte[]> lastWrite = CompletableFuture.completedFuture(new byte[0]);

  RaftReceiver(Loop loop, RaftServer server, RaftFolder folder, Patience patience) {
    this.patience = patience;
    this.loop = loop;
    this.server = server;
    this.folder = folder;
  }

  CompletableFuture<byte[]> receive(Call call, byte[] message) {
    if (call == Call.REQUEST_VOTE || call == Call.START_ELECTION) {
      return loop.offload(() -> handle(call, message));
    }
    lastWrite =
        lastWrite
            .exceptionally(failure -> new byte[0])
            .thenCompose(done -> loop.offload(() -> handle(call, message)));
    return lastWrite;
  }

  private CompletableFuture<byte[]> handle(Call call, byte[] message) throws IOException {
    if (call == Call.APPEND_ENTRIES) {
      return append(AppendEntriesRequestProto.parseFrom(message));
    }
    return CompletableFuture.completedFuture(
        switch (call) {
          case REQUEST_VOTE -> vote(RequestVoteRequestProto.parseFrom(message));
          case INSTALL_SNAPSHOT -> install(InstallSnapshotRequestProto.parseFrom(message));
          default ->
              server
                  .startLeaderElection(StartLeaderElectionRequestProto.parseFrom(message))
                  .toByteArray();
        });
  }

  private CompletableFuture<byte[]> append(AppendEntriesRequestProto request) throws IOException {
    if (request.getLeaderTerm() == heardTerm) {
      patience.waited(loop.nowMs() - heardAtMs);
    }
    return server
        .appendEntriesAsync(request)
        .thenApply(
            reply -> {
              heardTerm = request.getLeaderTerm();
              heardAtMs = loop.nowMs();
              return reply.toByteArray();
            });
  }

  private byte[] vote(RequestVoteRequestProto request) throws IOException {
    byte[] reply = server.requestVote(request).toByteArray();
    if (!request.getPreVote()) {
      folder.syncNames(); // Otherwise a power cut lets this node vote twice in a term.
    }
    return reply;
  }

  private byte[] install(InstallSnapshotRequestProto request) throws IOException {
    if (request.getSnapshotChunk().getRequestIndex() == 0) {
      folder.dropTransfers();
    }
    byte[] reply = server.installSnapshot(request).toByteArray();
    folder.syncSnapshotFolder();
    folder.syncNames();
    return reply;
  }
}
