package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Api;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.SystemClock;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import dev.freshet.storage.folder.FolderException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A running node. {@link Assembly} makes its parts, which stop in the reverse order. */
public final class Broker implements AutoCloseable {
  private final Parts parts = new Parts();
  private final Assembly assembly;

  private Broker(BrokerConfig config, Surroundings surroundings) {
    assembly = new Assembly(config, surroundings, parts);
  }

  /**
   * Starts a node, and returns once it serves. In a cluster that takes a majority of the voters.
   *
   * @param onFatal told of a broken invariant, after which the broker must not be left running
   */
  public static Broker start(BrokerConfig config, Consumer<Throwable> onFatal)
      throws StartupException {
    return start(config, () -> false, onFatal);
  }

  /** As {@link #start(BrokerConfig, Consumer)}, but it stops waiting for other nodes on request. */
  public static Broker start(
      BrokerConfig config, BooleanSupplier stopRequested, Consumer<Throwable> onFatal)
      throws StartupException {
    SystemClock clock = new SystemClock();
    Broker broker =
        new Broker(
            config, new Surroundings(new LocalDisk(), clock, Links.ALL, stopRequested, onFatal));
    broker.parts.own(clock);
    return broker.start(null);
  }

  /** As {@link #start(BrokerConfig, Consumer)}, on a disk and a clock of the caller's. */
  public static Broker start(
      BrokerConfig config, Disk disk, Clock clock, Consumer<Throwable> onFatal)
      throws StartupException {
    return start(config, new Surroundings(disk, clock, Links.ALL, () -> false, onFatal));
  }

  public static Broker start(BrokerConfig config, Surroundings surroundings)
      throws StartupException {
    return new Broker(config, surroundings).start(null);
  }

  /** With {@code freshet.controls=true}, under controls that other brokers and starts may share. */
  public static Broker start(BrokerConfig config, Surroundings surroundings, Controls controls)
      throws StartupException {
    return new Broker(config, surroundings).start(controls);
  }

  private Broker start(@Nullable Controls shared) throws StartupException {
    boolean started = false;
    try {
      assembly.assemble(shared);
      started = true;
      return this;
    } catch (FolderException e) {
      throw new StartupException(String.valueOf(e.getMessage()), e);
    } finally {
      if (!started) {
        close();
      }
    }
  }

  List<Api<?>> apis() {
    return requireNonNull(assembly.table).all();
  }

  /** Completes once every network thread has had a turn. */
  public CompletableFuture<?> probe() {
    return CompletableFuture.allOf(
        assembly.loops.stream()
            .map(loop -> CompletableFuture.runAsync(() -> {}, loop))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Where the first listener for clients is bound. */
  public InetSocketAddress address() {
    return assembly.addresses.get(0);
  }

  /** Where {@code freshet.http.listener} is bound, if it is set. */
  public Optional<InetSocketAddress> httpAddress() {
    return assembly.http == null ? Optional.empty() : Optional.of(assembly.http.address());
  }

  /** This node's way to read and change the metadata. */
  public Controller controller() {
    return requireNonNull(assembly.controller);
  }

  /** The controls of a broker that was started with {@code freshet.controls=true}. */
  public Controls controls() {
    if (assembly.controlled == null) {
      throw new IllegalStateException("The controls are off. Set freshet.controls=true.");
    }
    return assembly.controlled.controls();
  }

  /** Stops without first handing leadership to other brokers. */
  public synchronized void abort() {
    assembly.serving = null;
    parts.close();
  }

  /** As {@link #abort}, with no checkpoint and no mark of a clean stop: the next start recovers. */
  public synchronized void crash() {
    parts.skipLastWrites();
    abort();
  }

  /** Stops cleanly: all that was appended is synced, and the next start has nothing to recover. */
  @Override
  public synchronized void close() {
    try {
      if (assembly.serving != null) {
        assembly.serving.handOver();
      }
    } finally {
      abort();
    }
  }
}
