package dev.freshet.compat.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A loopback TCP port that stays free until this is closed, even while its broker is down.
 *
 * <p>It lies below the range that outgoing connections draw from. Holding the UDP port of the same
 * number keeps other tests away from it, in this JVM or another.
 */
public final class Port implements AutoCloseable {
  private static final int FIRST = 20_000;
  private static final int FIRST_EPHEMERAL = 32_768;
  private static final int ATTEMPTS = 1_000;

  private final DatagramSocket claim;
  private final int number;

  private Port(DatagramSocket claim) {
    this.claim = claim;
    this.number = claim.getLocalPort();
  }

  public static Port reserve() {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      int number = ThreadLocalRandom.current().nextInt(FIRST, FIRST_EPHEMERAL);
      try (var unused = new ServerSocket(number, 1, InetAddress.getLoopbackAddress())) {
        return new Port(new DatagramSocket(number, InetAddress.getLoopbackAddress()));
      } catch (BindException taken) {
        // Try another number.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    throw new IllegalStateException("No free port in " + ATTEMPTS + " attempts");
  }

  public int number() {
    return number;
  }

  @Override
  public void close() {
    claim.close();
  }
}
