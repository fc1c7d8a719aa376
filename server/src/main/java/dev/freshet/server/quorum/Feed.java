package dev.freshet.server.quorum;

import dev.freshet.server.metadata.MetadataLog.Follower;
import dev.freshet.server.quorum.LeaderLink.Terms;
import dev.freshet.server.runtime.SerialExecutor;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the log from the leader, which may be this node, and hands it to the follower. Voters do
 * so too, so that one path serves every role and no node waits for a heartbeat to learn of a
 * commit. A serial executor owns its state.
 */
final class Feed {
  private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
  private static final Terms FETCH = new Terms(10_000, 5 * LeaderTerm.POLL_MS, true);

  private final Loop loop;
  private final LeaderLink link;
  private final Executor serial;
  private @Nullable Follower follower;
  private long sequence;
  private long term = View.NO_TERM;

  /** The follower is told that it leads once it has this entry. */
  private long leadsFromSequence;

  private @Nullable ByteBuffer download;
  private int downloadChecksum;
  private boolean outOfTouch;

  /** The follower, while it has been told that it leads. */
  private volatile @Nullable Follower leading;

  private volatile boolean closed;

  Feed(Loop loop, LeaderLink link) {
    this.loop = loop;
    this.link = link;
    serial = new SerialExecutor(loop.workers());
  }

  void follow(Follower first) {
    run(
        () -> {
          follower = first;
          announce(first);
          fetch(first);
        });
  }

  /** This node has begun or ceased to lead, with the log ending at a sequence. */
  void leads(long newTerm, long lastSequence) {
    run(
        () -> {
          Follower deposed = leading;
          leading = null;
          if (deposed != null) {
            deposed.leads(false);
          }
          term = newTerm;
          leadsFromSequence = lastSequence;
          if (follower != null) {
            announce(follower);
          }
        });
  }

  CompletableFuture<byte[]> answer(byte[] question) {
    Follower leader = leading;
    try {
      return leader == null ? Declined.future("the leader is not ready") : leader.answer(question);
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private void announce(Follower to) {
    if (leading == null && term != View.NO_TERM && sequence >= leadsFromSequence) {
      to.leads(true);
      leading = to;
    }
  }

  private void fetch(Follower to) {
    int position = download == null ? 0 : download.position();
    Out request = new Out().int64(sequence).int32(downloadChecksum).int32(position);
    loop.when(
        link.send(Call.FETCH, request, FETCH).thenApply(Slice::read),
        slice -> run(() -> deliver(slice, to)),
        failure -> run(() -> tryAgain(failure, to)));
  }

  private void tryAgain(Throwable failure, Follower to) {
    if (!outOfTouch) {
      LOG.warn("The metadata stands still until a quorum answers: {}", failure.getMessage());
    }
    outOfTouch = true;
    fetch(to);
  }

  private void deliver(Slice slice, Follower to) {
    outOfTouch = false;
    if (slice instanceof Slice.Piece piece) {
      ByteBuffer whole =
          download == null || piece.position() == 0
              ? ByteBuffer.allocate(piece.totalBytes())
              : download;
      downloadChecksum = piece.checksum();
      download = whole.put(piece.bytes());
      if (!whole.hasRemaining()) {
        download = null;
        sequence = piece.sequence();
        to.snapshot(sequence, whole.flip());
      }
    } else if (slice instanceof Slice.Entries next) {
      download = null;
      for (byte[] entry : next.entries()) {
        to.entry(++sequence, ByteBuffer.wrap(entry));
      }
    }
    announce(to);
    fetch(to);
  }

  private void run(Runnable task) {
    serial.execute(
        () -> {
          if (!closed) {
            task.run();
          }
        });
  }

  void close() {
    closed = true;
    leading = null;
  }
}
