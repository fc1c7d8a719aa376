package dev.freshet.compat.connections;

import dev.freshet.compat.harness.BrokerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Connections that write for as long as the broker takes their bytes, and never read. */
final class Flood implements AutoCloseable {
  private static final long QUIET_MS = 1_000;

  private final Selector selector = Selector.open();
  private final List<SocketChannel> channels = new ArrayList<>();

  Flood(BrokerProcess broker, int connections) throws IOException {
    for (int i = 0; i < connections; i++) {
      var channel =
          SocketChannel.open(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), broker.port()));
      channels.add(channel);
      channel.configureBlocking(false);
    }
  }

  /**
   * Offers these bytes on every connection, and returns how many in all the broker did not take.
   */
  long offer(byte[] bytes) throws IOException {
    var unsent = new ArrayList<ByteBuffer>();
    for (SocketChannel channel : channels) {
      var buffer = ByteBuffer.wrap(bytes);
      unsent.add(buffer);
      channel.register(selector, SelectionKey.OP_WRITE, buffer);
    }
    int writable;
    do {
      writable = selector.select(Flood::write, QUIET_MS);
    } while (writable > 0);
    return unsent.stream().mapToLong(ByteBuffer::remaining).sum();
  }

  @Override
  public void close() throws IOException {
    selector.close();
    for (SocketChannel channel : channels) {
      channel.close();
    }
  }

  private static void write(SelectionKey key) {
    var unsent = (ByteBuffer) key.attachment();
    // In pieces, because the JDK copies all that it is offered before each write.
    var piece = unsent.slice(unsent.position(), Math.min(unsent.remaining(), 256 * 1024));
    try {
      unsent.position(unsent.position() + ((SocketChannel) key.channel()).write(piece));
      if (!unsent.hasRemaining()) {
        key.cancel();
      }
    } catch (IOException closedByBroker) {
      key.cancel();
    }
  }
}
