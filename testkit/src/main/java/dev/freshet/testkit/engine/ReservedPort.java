package dev.freshet.testkit.engine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;

/**
 * A free loopback port. On Linux a socket that never listens holds it, so that it is handed to
 * nobody else while its node is down; other systems would not let the node bind beside that socket.
 */
final class ReservedPort implements AutoCloseable {
  static final String LOOPBACK = "127.0.0.1";

  private final SocketChannel holder;
  private final int number;

  ReservedPort() {
    try {
      holder = SocketChannel.open();
      holder.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      holder.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0));
      number = ((InetSocketAddress) holder.getLocalAddress()).getPort();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot find a free port on " + LOOPBACK, e);
    }
    if (!"Linux".equals(System.getProperty("os.name"))) {
      close();
    }
  }

  int number() {
    return number;
  }

  @Override
  public void close() {
    try {
      holder.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
