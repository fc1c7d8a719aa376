package dev.freshet.server.quorum;

import dev.freshet.server.config.Address;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.StartupException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.buffer.UnpooledByteBufAllocator;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelOption;
import org.apache.ratis.thirdparty.io.netty.channel.socket.nio.NioServerSocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A controller's gRPC server. Ratis has one of its own, which ends the JVM if its port is taken,
 * lets any peer delete the log, and cannot answer before the cluster has formed.
 */
final class ControllerListener implements AutoCloseable {
  private static final long MAX_IDLE_SECONDS = 60;
  private static final long HANDSHAKE_SECONDS = 10;

  private final Loop loop;
  private final int nodeId;
  private final Links links;
  private final @Nullable ControllerTls tls;
  private final Service service;
  private @Nullable Server server;

  ControllerListener(
      Loop loop, int nodeId, Links links, @Nullable ControllerTls tls, Service service) {
    this.loop = loop;
    this.nodeId = nodeId;
    this.links = links;
    this.tls = tls;
    this.service = service;
  }

  void bind(Address address) throws StartupException {
    var methods = ServerServiceDefinition.builder(Call.SERVICE);
    for (Call call : Call.values()) {
      methods.addMethod(call.method(), (stream, headers) -> accept(call, stream));
    }
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(
                address.host().isEmpty()
                    ? new InetSocketAddress(address.port())
                    : new InetSocketAddress(address.host(), address.port()))
            .bossEventLoopGroup(loop.group())
            .workerEventLoopGroup(loop.group())
            .channelFactory(this::newSocket)
            .withOption(ChannelOption.SO_REUSEADDR, true)
            .withChildOption(ChannelOption.ALLOCATOR, new UnpooledByteBufAllocator(false))
            .directExecutor()
            .handshakeTimeout(HANDSHAKE_SECONDS, TimeUnit.SECONDS)
            .maxConnectionIdle(MAX_IDLE_SECONDS, TimeUnit.SECONDS)
            .maxInboundMessageSize(Call.MAX_MESSAGE_BYTES)
            .addService(methods.build());
    if (tls != null) {
      builder.sslContext(tls.forServer()).addTransportFilter(tls.identifier());
    }
    try {
      server = builder.build().start();
    } catch (IOException e) {
      String reason = String.valueOf(e.getCause() == null ? e : e.getCause());
      throw new StartupException(
          "Cannot listen on "
              + address
              + (reason.contains("in use")
                  ? ": the port is in use. Stop the other process or set listeners."
                  : ": " + reason + ". Set listeners to an address that this user may bind."),
          e);
    }
  }

  private NioServerSocketChannel newSocket() {
    var socket = new NioServerSocketChannel();
    if (tls != null) {
      socket.pipeline().addLast(tls.plaintextWatch());
    }
    return socket;
  }

  private ServerCall.Listener<byte[]> accept(Call call, ServerCall<byte[], byte[]> stream) {
    String refusal = tls == null ? null : tls.refusal(stream.getAttributes());
    if (refusal != null) {
      fail(stream, new Declined(refusal));
      return new ServerCall.Listener<>() {};
    }
    stream.request(1);
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(byte[] message) {
        try {
          answer(call, new In(message), stream);
        } catch (RuntimeException e) {
          fail(stream, new IOException("the request is malformed", e));
        }
      }
    };
  }

  private void answer(Call call, In request, ServerCall<byte[], byte[]> stream) {
    Member caller = Member.read(request);
    boolean own = caller.nodeId() == nodeId;
    if (!own && !links.carries(caller.nodeId(), nodeId)) {
      fail(stream, new Declined("there is no way to node " + nodeId));
      return;
    }
    loop.when(
        service.serve(call, caller, request.id(), request),
        reply -> {
          if (!own && !links.carries(nodeId, caller.nodeId())) {
            fail(stream, new IOException("the answer was lost"));
          } else if (!stream.isCancelled()) {
            stream.sendHeaders(new Metadata());
            stream.sendMessage(reply);
            stream.close(Status.OK, new Metadata());
          }
        },
        failure -> fail(stream, failure));
  }

  private static void fail(ServerCall<byte[], byte[]> stream, Throwable failure) {
    Status status = failure instanceof Declined ? Status.FAILED_PRECONDITION : Status.ABORTED;
    stream.close(status.withDescription(String.valueOf(failure.getMessage())), new Metadata());
  }

  @Override
  public void close() {
    if (server != null) {
      server.shutdownNow();
    }
  }
}
