package dev.freshet.server.replication;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Peer;
import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.sasl.SaslSession;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** A request from someone who may do anything, on a connection that never closes. */
public record PlainCall(short version, Executor loop) implements Call {
  @Override
  public String clientId() {
    return "";
  }

  @Override
  public Peer peer() {
    return new Peer(
        "PLAINTEXT", new InetSocketAddress(InetAddress.getLoopbackAddress(), 1), "User:ANONYMOUS");
  }

  @Override
  public Access access() {
    return Access.ALL;
  }

  @Override
  public void tookEffect() {}

  @Override
  public SaslSession sasl() {
    return null;
  }

  @Override
  public void pauseRequests(int pauseMs) {}

  @Override
  public void holds(long sizeBytes) {}

  @Override
  public void dropAnswer() {}

  @Override
  public void sendsFromFiles(List<SlicedRecords> records) {}

  @Override
  public void onAbandoned(Runnable action) {}

  @Override
  public CompletionStage<Void> connectionEnd() {
    return new CompletableFuture<>();
  }
}
