package dev.freshet.server.replication;

import dev.freshet.server.client.Peers;
import dev.freshet.server.runtime.Clock;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;

/** Carries messages between brokers, as bytes. It can lose, delay and repeat them. */
final class Network {
  /** The chance each that a message is lost, that it is late, and that it comes again. */
  double faultRate;

  /** Changes a fetch or its answer on the way, to plant a bug. */
  Consumer<ApiMessage> tampering = message -> {};

  private final Cluster cluster;
  private final Set<List<Integer>> cutLinks = new HashSet<>();

  Network(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Drops what one node sends to another. */
  void cut(int from, int to) {
    cutLinks.add(List.of(from, to));
  }

  void heal() {
    cutLinks.clear();
  }

  Peers peersOf(Node sender) {
    Scheduler life = sender.scheduler;
    return new Peers() {
      @Override
      public <T extends ApiMessage> CompletableFuture<T> send(
          int nodeId, ApiMessage request, int version, T response, long timeoutMs) {
        var answered = new CompletableFuture<T>();
        Clock.Timer deadline =
            life.schedule(
                timeoutMs, () -> answered.completeExceptionally(new IOException("no answer")));
        BiConsumer<ApiMessage, Throwable> receive =
            (answer, failure) ->
                life.execute(
                    () -> {
                      deadline.cancel();
                      if (failure != null) {
                        answered.completeExceptionally(failure);
                      } else if (!answered.isDone()) {
                        answered.complete(carry(answer, response, version));
                      }
                    });
        travel(
            sender.id,
            nodeId,
            () -> {
              var unused =
                  cluster
                      .node(nodeId)
                      .handle(carry(request, new FetchRequestData(), version), version)
                      .whenComplete(
                          (answer, failure) ->
                              travel(nodeId, sender.id, () -> receive.accept(answer, failure)));
            });
        return answered;
      }
    };
  }

  private <T extends ApiMessage> T carry(ApiMessage message, T copy, int version) {
    ByteBufferAccessor bytes = MessageUtil.toByteBufferAccessor(message, (short) version);
    copy.read(bytes, (short) version);
    tampering.accept(copy);
    return copy;
  }

  private void travel(int from, int to, Runnable arrival) {
    if (cutLinks.contains(List.of(from, to))) {
      return;
    }
    if (!strikes()) {
      cluster.clock.schedule(strikes() ? cluster.random.nextInt(1000) : 1, arrival);
    }
    if (strikes()) {
      cluster.clock.schedule(cluster.random.nextInt(5000), arrival);
    }
  }

  private boolean strikes() {
    return faultRate > 0 && cluster.random.nextDouble() < faultRate;
  }
}
