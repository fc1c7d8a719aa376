package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.server.Broker;
import dev.freshet.server.client.BrokerConnection;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import dev.freshet.storage.disk.SimulatedDisk;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A whole broker in this process, on a simulated disk and a manual clock. */
final class Rig implements AutoCloseable {
  static final Path DATA = Path.of("/data");
  static final int RESERVE_BYTES = 1 << 20;

  final ManualClock clock = new ManualClock();
  final SimulatedDisk disk = new SimulatedDisk(0, clock::wallMs);
  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  final Broker broker;

  Rig() {
    broker = start(disk, DATA);
  }

  /** On a real folder instead of the simulated disk. */
  Rig(Path folder) {
    broker = start(new LocalDisk(), folder);
  }

  private Broker start(Disk on, Path folder) {
    try {
      return Broker.start(BrokerConfig.parse(settings(folder)), on, clock, fatal::add);
    } catch (ConfigException | StartupException e) {
      throw new AssertionError(e);
    }
  }

  static Map<String, String> settings(Path folder) {
    return Map.of(
        "listeners",
        "PLAINTEXT://127.0.0.1:0",
        "log.dirs",
        folder.toString(),
        "freshet.disk.reserve.bytes",
        Integer.toString(RESERVE_BYTES),
        "offsets.topic.num.partitions",
        "1",
        "transaction.state.log.num.partitions",
        "1",
        "group.initial.rebalance.delay.ms",
        "0");
  }

  /** A client with a connection of its own, which ends with the rig. */
  Client connect() {
    return new Client(Client.answer(BrokerConnection.open(loops, broker.address(), "faults")));
  }

  void awaitStall() {
    eventually(() -> disk.stalledCount() > 0);
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Client.PATIENCE).until(condition);
  }

  @Override
  public void close() {
    disk.release();
    loops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    broker.close();
    disk.close();
    assertThat(fatal).isEmpty();
  }
}
