package dev.freshet.compat.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** A {@link FloorServer} in a process of its own. */
final class Floor implements AutoCloseable {
  private final Path folder = Files.createTempDirectory("floor");
  private final Process process;
  private final InetSocketAddress address;

  Floor() throws IOException {
    List<String> command =
        Checkout.java(List.of("-XX:+UseSerialGC"), FloorServer.class.getName(), folder.toString());
    process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
    int port = Integer.parseInt(process.inputReader(UTF_8).readLine());
    address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  /** Takes the load that the brokers took, and checks that all of it was written. */
  List<Figure> measure(String name, MemoryRecords batch, Duration time) throws Exception {
    int connections = RawWorkloads.CONNECTIONS;
    var topic = new LoadTopic("floor", Uuid.ONE_UUID, connections);
    List<Figure> figures;
    long sentBytes;
    try (var load = new ProduceLoad(address, topic, connections, batch, new long[connections])) {
      figures = RawWorkloads.time(name, load, new Usage(process.pid()), time);
      sentBytes = load.answered() * batch.sizeInBytes();
    }
    long storedBytes = 0;
    try (var files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        storedBytes += Files.size(file);
        Files.delete(file);
      }
    }
    assertThat(storedBytes).as("bytes that the floor stored").isGreaterThan(sentBytes);
    Machine.settleDisk();
    return figures;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
