package dev.freshet.compat.benchmark;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * The least that a broker could do for a Produce: one thread reads a frame, checksums it, appends
 * it to its connection's file and sends a fixed answer. It prints its port, and runs until its
 * standard input ends.
 */
public final class FloorServer {
  /** Zeros say "no error" to a Produce and to an ApiVersions alike. It is as long as a broker's. */
  private static final int ANSWER_BYTES = 66;

  private final SocketChannel socket;
  private final FileChannel file;
  private final ByteBuffer requests = ByteBuffer.allocateDirect(1 << 18);
  private final ByteBuffer answers = ByteBuffer.allocateDirect(1 << 12);
  private final CRC32C checksum = new CRC32C();
  private long offset;

  private FloorServer(SocketChannel socket, Path path) throws IOException {
    this.socket = socket;
    this.file = FileChannel.open(path, CREATE_NEW, WRITE);
  }

  /** The argument is the folder for the files. */
  public static void main(String[] args) throws IOException {
    var selector = Selector.open();
    var listener = ServerSocketChannel.open();
    listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    System.out.println(listener.socket().getLocalPort());
    new Thread(FloorServer::exitWithParent).start();
    for (int connections = 0; ; selector.selectedKeys().clear()) {
      selector.select();
      for (SelectionKey key : selector.selectedKeys()) {
        if (key.attachment() instanceof FloorServer server) {
          server.serve();
        } else {
          SocketChannel socket =
              listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
          var server = new FloorServer(socket, Path.of(args[0], connections++ + ".log"));
          socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, server);
        }
      }
    }
  }

  private void serve() throws IOException {
    if (socket.read(requests) < 0) {
      socket.close();
      file.close();
      return;
    }
    requests.flip();
    answers.clear();
    while (requests.remaining() >= Integer.BYTES) {
      int start = requests.position();
      int sizeBytes = Integer.BYTES + requests.getInt(start);
      if (sizeBytes > requests.remaining()) {
        break;
      }
      ByteBuffer frame = requests.slice(start, sizeBytes);
      checksum.reset();
      checksum.update(frame);
      file.write(frame.rewind());
      requests.position(start + sizeBytes);

      int at = answers.position();
      answers.putInt(at, ANSWER_BYTES - Integer.BYTES).position(at + ANSWER_BYTES);
      answers.putLong(at + ProduceLoad.BASE_OFFSET_POSITION, offset++);
    }
    requests.compact();
    for (answers.flip(); answers.hasRemaining(); ) {
      socket.write(answers);
    }
  }

  private static void exitWithParent() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    System.exit(0);
  }
}
