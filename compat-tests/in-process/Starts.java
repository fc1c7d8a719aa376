import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;

/** Starts a broker in this JVM again and again, and prints how long each start took. */
final class Starts {
  record Running(String bootstrapServer, AutoCloseable broker) {}

  private static final short METADATA = 3;
  private static final int CORRELATION_ID = 7;

  private Starts() {}

  /** Prints milliseconds, a line for each start. Stopping is not timed. */
  static void time(int count, Callable<Running> start) throws Exception {
    for (int i = 0; i < count; i++) {
      long beganNanos = System.nanoTime();
      Running running = start.call();
      try (AutoCloseable broker = running.broker()) {
        while (brokersListedBy(running.bootstrapServer()) == 0) {
          Thread.sleep(1);
        }
        long tookNanos = System.nanoTime() - beganNanos;
        System.out.println("start " + tookNanos / 1e6);
      }
    }
  }

  /** Asks for Metadata by hand, so that no client's start-up is counted. */
  private static int brokersListedBy(String server) throws IOException {
    int colon = server.lastIndexOf(':');
    int port = Integer.parseInt(server.substring(colon + 1));
    try (var socket = new Socket(server.substring(0, colon), port)) {
      socket.setSoTimeout(60_000);
      var request = ByteBuffer.allocate(18).putInt(14).putShort(METADATA).putShort((short) 1);
      request.putInt(CORRELATION_ID).putShort((short) 0).putInt(0); // No client id, no topics.
      socket.getOutputStream().write(request.array());
      var in = new DataInputStream(socket.getInputStream());
      var answer = ByteBuffer.wrap(in.readNBytes(in.readInt()));
      if (answer.getInt() != CORRELATION_ID) {
        throw new IOException("The answer is not to the request");
      }
      return answer.getInt();
    }
  }
}
