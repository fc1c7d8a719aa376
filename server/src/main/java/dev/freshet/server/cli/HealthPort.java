package dev.freshet.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.runtime.StartupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Answers the image's health check, which is a shell script and so can speak neither TLS nor gRPC.
 * It listens on a free loopback port, reads nothing, and tells only whether the broker responds.
 */
final class HealthPort {
  private static final long PATIENCE_SECONDS = 3;

  private final ServerSocket socket;
  private final Supplier<CompletableFuture<?>> probe;

  private HealthPort(ServerSocket socket, Supplier<CompletableFuture<?>> probe) {
    this.socket = socket;
    this.probe = probe;
  }

  /**
   * Leaves the port's number in a file, for the script. It stays open for the life of the process.
   */
  static void open(Path file, Supplier<CompletableFuture<?>> probe) throws StartupException {
    try {
      var port =
          new HealthPort(
              new ServerSocket(0, 0, InetAddress.getByAddress(new byte[] {127, 0, 0, 1})), probe);
      Files.writeString(file, port.socket.getLocalPort() + "\n");
      var thread = new Thread(port::serve, "freshet-health");
      thread.setDaemon(true);
      thread.start();
    } catch (IOException e) {
      throw new StartupException(
          "Cannot set up the health check: " + e.getMessage() + ". Mount a tmpfs at /tmp.", e);
    }
  }

  private void serve() {
    while (true) {
      try (Socket asker = socket.accept()) {
        String answer =
            probe
                .get()
                .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .handle((unused, failure) -> failure == null ? "ready\n" : "unresponsive\n")
                .join();
        asker.getOutputStream().write(answer.getBytes(UTF_8));
      } catch (IOException e) {
        // That check fails. If files have run out, the next accept would fail at once too.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
      }
    }
  }
}
