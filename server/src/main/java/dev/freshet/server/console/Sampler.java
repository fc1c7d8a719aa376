package dev.freshet.server.console;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.console.ask.Brokers;
import dev.freshet.server.console.ask.Survey;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.security.acl.Access;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Surveys the cluster when somebody looks, and for an hour afterwards twice a minute, so that the
 * charts have no hole on their return. All viewers share the samples. The monitor guards all state.
 */
final class Sampler implements AutoCloseable {
  static final long FRESH_MS = 2000;
  static final long UNWATCHED_EVERY_MS = 30_000;

  /** A survey that is slow is repeated less often, so that it takes a fifth of the time at most. */
  private static final int REST_FACTOR = 4;

  private static final long MAX_REST_MS = 10_000;

  private final Supplier<Brokers.Replies<Survey.Answer>> survey;
  private final Supplier<MetadataImage> image;
  private final Clock clock;
  private final Executor background;

  private @Nullable Snapshot latest;
  private History history = History.EMPTY;
  private long sampledMs;
  private long staleFromMs;
  private long lookedMs;
  private Clock.@Nullable Timer timer;
  private volatile boolean closed;

  Sampler(
      Supplier<Brokers.Replies<Survey.Answer>> survey,
      Supplier<MetadataImage> image,
      Clock clock,
      Executor background) {
    this.survey = survey;
    this.image = image;
    this.clock = clock;
    this.background = background;
  }

  /** Blocks for a new sample, unless the last one is fresh. */
  synchronized Sight look(Access access) {
    lookedMs = clock.monotonicMs();
    if (latest == null || lookedMs >= staleFromMs) {
      sample();
    }
    if (timer == null) {
      scheduleNext();
    }
    return new Sight(access, image.get(), requireNonNull(latest), history);
  }

  private void scheduleNext() {
    timer =
        clock.schedule(
            UNWATCHED_EVERY_MS,
            () -> {
              if (!closed) {
                background.execute(this::keepUp);
              }
            });
  }

  private synchronized void keepUp() {
    timer = null;
    if (closed || clock.monotonicMs() - lookedMs > History.KEPT_MS) {
      latest = null;
      history = History.EMPTY;
      return;
    }
    try {
      if (clock.monotonicMs() >= staleFromMs) {
        sample();
      }
      scheduleNext();
    } catch (RuntimeException e) {
      // Out of the pool it would stop the broker, whose own state a survey never touches.
      LoggerFactory.getLogger(Sampler.class).error("The console could not take a sample", e);
    }
  }

  private void sample() {
    long startMs = clock.monotonicMs();
    long wallMs = clock.wallMs();
    MetadataImage current = image.get();
    latest = Snapshot.of(survey.get(), current, wallMs, latest, startMs - sampledMs);
    history = history.with(History.Sample.of(latest, current));
    sampledMs = startMs;
    long endMs = clock.monotonicMs();
    long restMs = Math.min(REST_FACTOR * (endMs - startMs), MAX_REST_MS);
    staleFromMs = Math.max(startMs + FRESH_MS, endMs + restMs);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (timer != null) {
      timer.cancel();
    }
  }
}
