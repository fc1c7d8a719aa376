package dev.freshet.server.network;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Peer;
import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.meter.RequestMeters;
import dev.freshet.server.security.sasl.SaslSession;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client connection: starts its requests one after another, each once the one before has taken
 * effect or, if it only reads, has been answered, and sends the answers in the same order. It
 * pushes back by not reading. Its event loop owns all state; other threads reach it through {@link
 * #progressed} and {@link #wake}.
 */
final class Connection extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  // A connection starts no request while it has this much outstanding.
  private static final int MAX_EXCHANGES = 2048;
  private static final int MAX_EXCHANGE_BYTES = 4 * 1024 * 1024;
  private static final int MAX_UNSENT_BYTES = 256 * 1024;

  /** Closing a connection that holds less would win nothing. */
  private static final int HARMLESS_BYTES = 16 * 1024;

  /** Input counts as progress in steps of this, so that a trickle cannot keep memory for long. */
  private static final int PROGRESS_BYTES = 512 * 1024;

  /** After this long a connection lets the others of its event loop have a turn. */
  private static final long TURN_NANOS = 2_000_000;

  private final Channel channel;
  private final Peer peer;
  private final @Nullable Gate gate;
  private final @Nullable SaslSession session;
  private final ConnectionRules rules;
  private final Executor loop;
  private final Framer framer;
  private final Outbox outbox;
  private final Referrals.Watch watch;
  private final Pause pause;
  private final Consumer<Exchange> onProgress = this::progressed;
  private final Runnable wake = this::wake;

  private final Queue<Exchange> progressed = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean wakeScheduled = new AtomicBoolean();
  private final CompletableFuture<Void> end = new CompletableFuture<>();

  /** The requests whose answers have not been encoded, oldest first. */
  private final Deque<Exchange> exchanges = new ArrayDeque<>(2);

  private long exchangeBytes;
  private long exchangeFileBytes;

  /** The request that has not taken effect, and the frame that it may still read. */
  private @Nullable Exchange current;

  private @Nullable ByteBuf currentFrame;

  private long accountedBytes;
  private long lastProgressMs;
  private long readSinceProgressBytes;
  private boolean disconnected;

  /** Under TLS a close takes a while, in which more input can come. */
  private boolean closing;

  /** A secured listener has a gate, which knows better than {@code peer} who the client is. */
  Connection(Channel channel, Peer peer, @Nullable Gate gate, ConnectionRules rules) {
    this.channel = channel;
    this.peer = peer;
    this.gate = gate;
    session = gate == null ? null : gate.session();
    this.rules = rules;
    loop = new LoopExecutor(channel.eventLoop());
    pause = new Pause(rules.clock(), wake);
    watch = rules.referrals().watch(peer.listenerName(), peer.address(), channel.localAddress());
    framer = new Framer(channel.alloc(), rules.maxFrameBytes(), session, rules.budget(), wake);
    outbox = new Outbox(channel, gate != null && gate.usesTls(), this::sent);
    noteProgress();
  }

  @Override
  public void channelRead(ChannelHandlerContext unused, Object read) {
    if (closing) {
      ((ByteBuf) read).release();
      return;
    }
    readSinceProgressBytes += ((ByteBuf) read).readableBytes();
    if (framer.heldBytes() == 0 || readSinceProgressBytes >= PROGRESS_BYTES) {
      noteProgress();
    }
    framer.add((ByteBuf) read);
    advance();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext unused) {
    flush();
  }

  /** Requests that have arrived whole are still carried out: with acks=0 a client need not wait. */
  @Override
  public void channelInactive(ChannelHandlerContext unused) {
    disconnected = true;
    pause.end();
    outbox.clear();
    exchanges.forEach(Exchange::abandon);
    end.complete(null);
    wake();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
    if (cause instanceof IOException) {
      LOG.debug("The connection from {} broke", peer.address(), cause);
      closeChannel();
    } else {
      fail(cause);
    }
  }

  InetSocketAddress clientAddress() {
    return peer.address();
  }

  String listenerName() {
    return peer.listenerName();
  }

  Executor loop() {
    return loop;
  }

  private void progressed(Exchange exchange) {
    progressed.add(exchange);
    wake();
  }

  private void wake() {
    if (wakeScheduled.compareAndSet(false, true)) {
      loop.execute(
          () -> {
            wakeScheduled.set(false);
            advance();
            flush();
          });
    }
  }

  private void sent() {
    noteProgress();
    wake();
  }

  /** Encodes the answers and starts the requests that it can. */
  private void advance() {
    for (Exchange exchange = progressed.poll(); exchange != null; exchange = progressed.poll()) {
      review(exchange);
    }
    long turnStartNanos = System.nanoTime();
    long nowNanos =
        turnStartNanos; // Latencies share these readings, and so cost none of their own.
    encodeAnswers(nowNanos);
    while (framer.hasInput() && mayStartRequest() && startRequest(nowNanos)) {
      nowNanos = System.nanoTime();
      encodeAnswers(nowNanos);
      noteProgress();
      if (nowNanos - turnStartNanos > TURN_NANOS) {
        wake();
        break;
      }
    }
    if (!disconnected) {
      channel.config().setAutoRead(!framer.hasInput());
    } else if (!framer.hasInput()) {
      framer.clear();
    }
  }

  private boolean mayStartRequest() {
    if (outbox.pendingBytes() >= MAX_UNSENT_BYTES) {
      outbox.flush();
    }
    if (current != null
        || pause.lasts()
        || exchanges.size() >= MAX_EXCHANGES
        || exchangeBytes + exchangeFileBytes >= MAX_EXCHANGE_BYTES
        || outbox.pendingBytes() >= MAX_UNSENT_BYTES) {
      return false;
    }
    if (exchangeBytes + outbox.heldBytes() > HARMLESS_BYTES
        && !rules.budget().hasRoomFor(0)
        && !framer.hasOverdraft()) {
      rules.budget().await(wake);
      return false;
    }
    return true;
  }

  private boolean startRequest(long nowNanos) {
    ByteBuf frame = null;
    try {
      frame = framer.next();
      if (frame == null) {
        if (framer.hasInput()) {
          noteProgress(); // Waiting for memory is not the client's stall.
          rules.budget().await(wake);
        }
        return false;
      }
      if (!exchanges.isEmpty() && !rules.apis().startsEarly(frame.getShort(frame.readerIndex()))) {
        framer.putBack(frame);
        return false;
      }
      Exchange exchange =
          new Exchange(gate == null ? peer : gate.peer(), session, loop, onProgress, end, nowNanos);
      if (!watch.isOver()) {
        exchange.showTo(watch);
      }
      exchange.start(frame.nioBuffer(), rules.apis());
      rules.requestCount().increment();
      current = exchange;
      currentFrame = frame;
      exchanges.add(exchange);
      exchangeBytes += exchange.heldBytes(rules.budget().heapWeight());
      if (disconnected) {
        exchange.abandon();
      }
      review(exchange);
      return true;
    } catch (RuntimeException | LinkageError e) {
      if (frame != null) {
        frame.release();
      }
      fail(e);
      return false;
    }
  }

  /** Takes note of how far a handler has got. */
  private void review(Exchange exchange) {
    pause.begin(disconnected ? 0 : exchange.takePauseMs());
    if (exchange == current && exchange.hasTakenEffect()) {
      requireNonNull(currentFrame).release();
      framer.frameReleased();
      currentFrame = null;
      current = null;
    }
    if (exchange != current && exchange.isReadyToSettle()) {
      exchangeBytes -= exchange.heldBytes(rules.budget().heapWeight());
      try {
        exchange.settle();
      } catch (RuntimeException e) {
        fail(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
      }
      exchangeBytes += exchange.heldBytes(rules.budget().heapWeight());
      exchangeFileBytes += exchange.fileBytes();
      noteProgress();
    }
  }

  private void encodeAnswers(long nowNanos) {
    RequestMeters meters = rules.meters();
    while (!exchanges.isEmpty() && exchanges.element().isSettled()) {
      Exchange exchange = exchanges.remove();
      exchangeBytes -= exchange.heldBytes(rules.budget().heapWeight());
      exchangeFileBytes -= exchange.fileBytes();
      Answer answer = exchange.answer();
      try {
        if (meters != null) {
          exchange.report(meters, nowNanos);
        }
        if (answer != null && channel.isActive()) {
          outbox.add(answer, exchange.fileBytes());
        }
      } catch (RuntimeException e) {
        outbox.clear();
        fail(e);
      } finally {
        exchange.release();
      }
    }
    if (session != null && session.hasFailed() && exchanges.isEmpty() && !closing) {
      finish();
    }
  }

  /** Ends a round of work: sends what it encoded, and accounts for what it still holds. */
  private void flush() {
    outbox.flush();
    long heldBytes =
        framer.heldBytes()
            + exchangeBytes
            + outbox.heldBytes()
            + (currentFrame == null ? 0 : currentFrame.readableBytes());
    long deltaBytes = heldBytes - accountedBytes;
    if (deltaBytes != 0) {
      accountedBytes = heldBytes;
      rules.budget().change(deltaBytes);
      if (deltaBytes > 0
          && heldBytes > HARMLESS_BYTES
          && rules.budget().isPastTwiceTheLimit()
          && !framer.hasOverdraft()) {
        fail(new RefusedRequestException("connections hold twice queued.max.request.bytes"));
      }
    }
  }

  /** Closes the connection if it keeps memory that others need and gets nowhere with it. */
  void shedIfStalled() {
    if (accountedBytes > HARMLESS_BYTES
        && current == null
        && quietMs() > MemoryBudget.PATIENCE_MS
        && rules.budget().isUnderPressure()) {
      fail(
          new RefusedRequestException(
              "it has stalled while holding "
                  + accountedBytes
                  + " bytes of queued.max.request.bytes, which others need"));
      flush();
    }
  }

  /** Closes the connection if it has been quiet for long, and is owed no answer. */
  void closeIfIdle() {
    if (exchanges.isEmpty() && quietMs() > rules.maxIdleMs()) {
      closeChannel();
    }
  }

  private void noteProgress() {
    lastProgressMs = rules.clock().monotonicMs();
    readSinceProgressBytes = 0;
  }

  private long quietMs() {
    return rules.clock().monotonicMs() - lastProgressMs;
  }

  private void fail(Throwable cause) {
    if (rules.meters() != null && !closing) {
      rules.meters().droppedConnections().increment();
    }
    if (cause instanceof RefusedRequestException) {
      rules
          .refusals()
          .warn("Closing the connection from " + peer.address() + ": " + cause.getMessage());
    } else {
      LOG.error(
          "Closing the connection from {} after a fault in the broker", peer.address(), cause);
    }
    finish();
  }

  /** Sends the answers that are already encoded, starts no more requests, and closes. */
  private void finish() {
    closing = true;
    framer.clear();
    outbox.flush();
    closeChannel();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // channelInactive follows.
  private void closeChannel() {
    channel.close();
  }
}
