package dev.freshet.server.quorum;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataLog;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.StartWait;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;

/** One node of a {@link TestCluster}: a quorum, and a follower whose state is a list of texts. */
final class TestNode implements MetadataLog.Follower {
  final int id;
  final Path folder;
  final Map<String, String> settings = new HashMap<>();
  final List<String> texts = new CopyOnWriteArrayList<>();
  final AtomicInteger snapshotsReceived = new AtomicInteger();

  /** Answers the question "slow". */
  final CompletableFuture<byte[]> slowAnswer = new CompletableFuture<>();

  Disk disk = new LocalDisk();
  Heritage heritage = new Heritage(null, null, null);
  int compactsEvery = Integer.MAX_VALUE;
  volatile boolean leads;
  volatile boolean isolated;
  volatile Quorum quorum;
  volatile long sequence;

  private final TestCluster cluster;
  private volatile CompletableFuture<Void> thaw = CompletableFuture.completedFuture(null);
  private volatile boolean stopping;
  private CompletableFuture<Void> started = CompletableFuture.completedFuture(null);

  TestNode(TestCluster cluster, int id, Path folder) {
    this.cluster = cluster;
    this.id = id;
    this.folder = folder;
  }

  /** Completes once the node is admitted and follows the log. */
  CompletableFuture<Void> start() {
    stopping = false;
    texts.clear();
    sequence = 0;
    var result = new CompletableFuture<Void>();
    new Thread(() -> enter(result), "starting-" + id).start();
    started = result;
    return result;
  }

  private void enter(CompletableFuture<Void> result) {
    Links links =
        (from, to) -> {
          thaw.join();
          return cluster.carries(from, to);
        };
    try {
      var config = BrokerConfig.parse(settings);
      quorum =
          new Quorum(
              config, new QuorumFolder(disk, folder), new SecureRandom(), cluster.fatal::add);
      quorum.enter(heritage, links, null, new StartWait(() -> stopping));
      quorum.follow(this);
      result.complete(null);
    } catch (Exception e) {
      if (quorum != null) {
        quorum.close();
      }
      result.completeExceptionally(e);
    }
  }

  /** Holds the thread that serves its sockets, which stay open, as with SIGSTOP. */
  void freeze() {
    thaw = new CompletableFuture<>();
  }

  void thaw() {
    thaw.complete(null);
  }

  void stop() {
    thaw();
    stopping = true;
    started.exceptionally(failure -> null).join();
    if (quorum != null) {
      quorum.close();
    }
    leads = false;
  }

  void wipe() throws IOException {
    stop();
    FileUtils.deleteFully(folder);
  }

  /** Appends after whatever is there, and waits. */
  void write(String text) {
    while (!TestCluster.result(
        quorum.append(TestCluster.result(quorum.latestSequence()) + 1, text.getBytes(UTF_8)))) {
      Thread.onSpinWait();
    }
  }

  void compact() {
    quorum.compact(sequence, String.join("\n", texts).getBytes(UTF_8));
  }

  /** The files under its folder whose names start so. */
  List<Path> files(String prefix) {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> file.getFileName().toString().startsWith(prefix)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void snapshot(long at, ByteBuffer snapshot) {
    snapshotsReceived.incrementAndGet();
    texts.clear();
    texts.addAll(UTF_8.decode(snapshot).toString().lines().toList());
    sequence = at;
  }

  @Override
  public void entry(long at, ByteBuffer entry) {
    if (at != sequence + 1) {
      throw new AssertionError("Entry " + at + " came after " + sequence);
    }
    sequence = at;
    texts.add(UTF_8.decode(entry).toString());
    if (at % compactsEvery == 0) {
      compact();
    }
  }

  @Override
  public void leads(boolean now) {
    leads = now;
  }

  @Override
  public CompletableFuture<byte[]> answer(byte[] question) {
    return new String(question, UTF_8).equals("slow")
        ? slowAnswer
        : CompletableFuture.completedFuture(Integer.toString(id).getBytes(UTF_8));
  }
}
