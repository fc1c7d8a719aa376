package dev.freshet.server.quorum;

import dev.freshet.server.config.Address;
import dev.freshet.server.config.ClusterConfig.Contact;
import dev.freshet.server.runtime.Links;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.apache.ratis.thirdparty.io.netty.buffer.UnpooledByteBufAllocator;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelOption;
import org.apache.ratis.thirdparty.io.netty.channel.socket.nio.NioSocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls to controllers, over one connection to each. Every call is an HTTP/2 stream of its
 * own, so none waits for another. The loop owns the connections.
 */
final class Caller {
  private static final long REDIAL_MS = 100;

  private final Loop loop;
  private final Links links;
  private final @Nullable ControllerTls tls;
  private final Map<Address, CompletableFuture<ManagedChannel>> channels = new HashMap<>();
  private final Member self;
  private volatile Uuid groupId = Uuid.ZERO_UUID;
  private volatile @Nullable Service own;
  private boolean closed;

  Caller(Loop loop, Member self, Links links, @Nullable ControllerTls tls) {
    this.loop = loop;
    this.self = self;
    this.links = links;
    this.tls = tls;
  }

  /** Answers the calls that this node makes to itself, but for HELLO, which tests the address. */
  void shortCircuit(Service service) {
    own = service;
  }

  void enter(Charter charter) {
    groupId = charter.groupId();
  }

  /** From any thread. Cancelling the result abandons the call. */
  CompletableFuture<In> call(Contact target, Call call, byte[] body, long timeoutMs) {
    var result = new CompletableFuture<In>();
    loop.execute(() -> start(target, call, body, timeoutMs, result));
    return result;
  }

  private void start(
      Contact target, Call call, byte[] body, long timeoutMs, CompletableFuture<In> result) {
    Service local = own;
    if (closed || !carries(self.nodeId(), target.nodeId())) {
      result.completeExceptionally(new Declined("there is no way to " + target.address()));
    } else if (local != null && call != Call.HELLO && target.address().equals(self.address())) {
      loop.when(
          local.serve(call, self, groupId, new In(body)),
          reply -> result.complete(new In(reply)),
          result::completeExceptionally);
    } else {
      CompletableFuture<ManagedChannel> channel =
          channels.computeIfAbsent(
              target.address(),
              address -> CompletableFuture.supplyAsync(() -> dial(address), loop.workers()));
      byte[] request = new Out().text(self.toString()).id(groupId).raw(body).toBytes();
      var exchange = new Exchange(target, channel, result);
      loop.when(
          channel,
          open -> exchange.send(open, call, request, timeoutMs),
          result::completeExceptionally);
    }
  }

  private boolean carries(int from, int to) {
    return from == to || Math.min(from, to) == Contact.UNKNOWN_ID || links.carries(from, to);
  }

  /** Blocks to look the name up, which thus happens anew for each connection. */
  private ManagedChannel dial(Address address) {
    var resolved = new InetSocketAddress(address.host(), address.port());
    if (resolved.isUnresolved()) {
      var failure = new Declined("the name " + address.host() + " is unknown");
      loop.execute(() -> retire(address, channels.get(address), failure));
      throw new CompletionException(failure);
    }
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(resolved)
            .eventLoopGroup(loop.group())
            .channelType(NioSocketChannel.class)
            .withOption(ChannelOption.ALLOCATOR, new UnpooledByteBufAllocator(false))
            .directExecutor()
            .offloadExecutor(loop.workers())
            .disableRetry()
            .maxInboundMessageSize(Call.MAX_MESSAGE_BYTES);
    return (tls == null ? builder.usePlaintext() : builder.sslContext(tls.forClient())).build();
  }

  /**
   * Gives a connection up, and lets calls fail at once for a moment. Left to itself gRPC would wait
   * up to two minutes before it dials again, and keep a connection that has gone silent.
   */
  private void retire(
      Address address, @Nullable CompletableFuture<ManagedChannel> channel, IOException cause) {
    CompletableFuture<ManagedChannel> pause = Declined.future(String.valueOf(cause.getMessage()));
    if (channel != null && channels.replace(address, channel, pause)) {
      loop.when(channel, ManagedChannel::shutdown, failure -> {});
      loop.after(REDIAL_MS, () -> channels.remove(address, pause));
    }
  }

  void close() {
    loop.execute(
        () -> {
          closed = true;
          for (CompletableFuture<ManagedChannel> channel : channels.values()) {
            // Not on the loop, which may have ended by the time that a dial is done.
            var unused = channel.thenAccept(ManagedChannel::shutdownNow);
          }
        });
  }

  /** One call on the wire. */
  private final class Exchange implements StreamObserver<byte[]> {
    private final Contact target;
    private final CompletableFuture<ManagedChannel> channel;
    private final CompletableFuture<In> result;

    Exchange(
        Contact target, CompletableFuture<ManagedChannel> channel, CompletableFuture<In> result) {
      this.target = target;
      this.channel = channel;
      this.result = result;
    }

    void send(ManagedChannel open, Call call, byte[] request, long timeoutMs) {
      var options = CallOptions.DEFAULT.withDeadlineAfter(timeoutMs, TimeUnit.MILLISECONDS);
      ClientCall<byte[], byte[]> stream = open.newCall(call.method(), options);
      ClientCalls.asyncUnaryCall(stream, request, this);
      loop.when(result, reply -> {}, failure -> stream.cancel("Abandoned", null));
    }

    @Override
    public void onNext(byte[] reply) {
      if (carries(target.nodeId(), self.nodeId())) {
        result.complete(new In(reply));
      } else {
        result.completeExceptionally(new IOException("the answer was lost"));
      }
    }

    @Override
    public void onError(Throwable error) {
      Status status = Status.fromThrowable(error);
      Throwable cause = status.getCause();
      String reason = String.valueOf(cause == null ? status.getDescription() : cause.getMessage());
      boolean declined =
          status.getCode() == Status.Code.FAILED_PRECONDITION || cause instanceof ConnectException;
      IOException failure = declined ? new Declined(reason) : new IOException(reason);
      if (status.getCode() == Status.Code.UNAVAILABLE
          || status.getCode() == Status.Code.DEADLINE_EXCEEDED
          || cause != null) {
        loop.execute(() -> retire(target.address(), channel, failure));
      }
      result.completeExceptionally(failure);
    }

    @Override
    public void onCompleted() {}
  }
}
