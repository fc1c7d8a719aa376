package dev.freshet.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.security.acl.Authorizer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * Connections on embedded channels, with one API whose requests the test answers by hand. Closing
 * it fails if any buffer has leaked.
 */
final class Wire implements AutoCloseable {
  static final int MIB = 1 << 20;
  static final int LIMIT_BYTES = 8 * MIB;
  static final int IDLE_MS = 60_000;

  private static final short KEY = 12;

  private final ManualClock clock = new ManualClock();
  private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
  private final List<Client> clients = new ArrayList<>();
  private final List<Started> started = new ArrayList<>();
  private final Connections connections;

  /** A request that has reached its handler. */
  record Started(int id, Call call, CompletableFuture<ApiMessage> outcome) {
    void answer() {
      outcome.complete(new HeartbeatResponseData());
    }
  }

  Wire() {
    BrokerConfig config = config();
    Handler<HeartbeatRequestData> handler =
        (call, request) -> {
          var outcome = new CompletableFuture<ApiMessage>();
          started.add(new Started(request.generationId(), call, outcome));
          return outcome;
        };
    var api =
        new Api<>(
            "Heartbeat",
            KEY,
            0,
            0,
            Api.NEVER_FLEXIBLE,
            HeartbeatRequestData::new,
            handler,
            () -> null);
    connections = new Connections(config, clock);
    connections.start(new ApiTable(List.of(api), () -> null, Authorizer.NONE), () -> config);
  }

  /** A request of a size, made up with spare bytes. Its id is also its correlation id. */
  static byte[] request(int id, int sizeBytes) {
    var frame = ByteBuffer.allocate(sizeBytes).putInt(sizeBytes - Integer.BYTES);
    frame.putShort(KEY).putShort((short) 0).putInt(id).putShort((short) -1);
    return frame.putShort((short) 0).putInt(id).array();
  }

  static byte[] request(int id) {
    return request(id, 32);
  }

  Client connect() {
    var client = new Client();
    clients.add(client);
    return client;
  }

  /** The requests that have reached the handler, once every connection has done all that it can. */
  List<Started> started() {
    settle();
    return List.copyOf(started);
  }

  List<Integer> startedIds() {
    return started().stream().map(Started::id).toList();
  }

  /** Lets time pass in small steps, between which the event loops run. */
  void pass(long ms) {
    for (long left = ms; left > 0; left -= 100) {
      settle();
      clock.advance(Math.min(left, 100));
    }
    settle();
  }

  long allocatedBytes() {
    return allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory();
  }

  @Override
  public void close() {
    clients.forEach(Client::disconnect);
    for (int answered = 0; answered < started().size(); answered++) {
      started.get(answered).answer();
    }
    clients.forEach(client -> client.channel.finishAndReleaseAll());
    assertThat(allocatedBytes()).as("leaked bytes").isZero();
  }

  private void settle() {
    for (int quietRounds = 0; quietRounds < 3; ) {
      quietRounds++;
      for (Client client : clients) {
        quietRounds = client.step() ? 0 : quietRounds;
      }
    }
  }

  private static BrokerConfig config() {
    try {
      return BrokerConfig.parse(
          Map.of(
              "queued.max.request.bytes", "" + LIMIT_BYTES,
              "socket.request.max.bytes", "" + LIMIT_BYTES,
              "connections.max.idle.ms", "" + IDLE_MS));
    } catch (ConfigException e) {
      throw new AssertionError(e);
    }
  }

  /** The far end of a connection. Like a socket, it keeps what the broker does not read. */
  final class Client {
    private final Deque<ByteBuffer> unread = new ArrayDeque<>();
    private final Deque<Runnable> heldWrites = new ArrayDeque<>();
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final EmbeddedChannel channel =
        new EmbeddedChannel(new SocketBuffer()) {
          @Override
          protected SocketAddress remoteAddress0() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
          }
        };

    private Client() {
      channel.config().setAllocator(allocator);
      channel.pipeline().addLast(connections.acceptorFor("TEST"));
    }

    Client send(byte[] bytes) {
      return send(bytes, 0, bytes.length);
    }

    Client send(byte[] bytes, int from, int to) {
      unread.add(ByteBuffer.wrap(bytes, from, to - from));
      return this;
    }

    void disconnect() {
      channel.close().syncUninterruptibly();
    }

    boolean isOpen() {
      settle();
      return channel.isOpen();
    }

    boolean isPushedBack() {
      settle();
      return !channel.config().isAutoRead();
    }

    /** The correlation ids of all answers so far. */
    List<Integer> answers() {
      settle();
      var ids = new ArrayList<Integer>();
      for (var bytes = ByteBuffer.wrap(received.toByteArray()); bytes.hasRemaining(); ) {
        int sizeBytes = bytes.getInt();
        ids.add(bytes.getInt(bytes.position()));
        bytes.position(bytes.position() + sizeBytes);
      }
      return ids;
    }

    /** One turn of its event loop; false if there was nothing to do. */
    private boolean step() {
      boolean worked = channel.hasPendingTasks();
      channel.runPendingTasks();
      while (!heldWrites.isEmpty()) {
        heldWrites.remove().run();
        worked = true;
      }
      if (unread.isEmpty() || !channel.isOpen() || !channel.config().isAutoRead()) {
        return worked;
      }
      ByteBuffer next = unread.element();
      int sizeBytes = Math.min(next.remaining(), 32 * 1024);
      ByteBuf read =
          allocator.directBuffer(sizeBytes).writeBytes(next.slice(next.position(), sizeBytes));
      if (!next.position(next.position() + sizeBytes).hasRemaining()) {
        unread.remove();
      }
      channel.pipeline().fireChannelRead(read).fireChannelReadComplete();
      return true;
    }

    private final class SocketBuffer extends ChannelOutboundHandlerAdapter {
      @Override
      public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        heldWrites.add(
            () -> {
              received.writeBytes(ByteBufUtil.getBytes((ByteBuf) message));
              ((ByteBuf) message).release();
              promise.trySuccess();
            });
      }
    }
  }
}
