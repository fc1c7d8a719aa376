package dev.freshet.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class WorkerPoolTest {
  private final WorkerPool pool = new WorkerPool("test", 4, Throwable::printStackTrace);

  @Test
  void afterABurstATrickleOfWorkLeavesAllButOneThreadIdle() {
    try (pool) {
      Set<Thread> all = ConcurrentHashMap.newKeySet();
      var together = new Phaser(4);
      var done = new AtomicInteger();
      for (int i = 0; i < 4; i++) {
        pool.execute(
            () -> {
              all.add(Thread.currentThread());
              together.arriveAndAwaitAdvance();
              done.incrementAndGet();
            });
      }

      List<Thread> used =
          IntStream.range(0, 8)
              .mapToObj(
                  turn -> {
                    await()
                        .pollInterval(Duration.ofMillis(1))
                        .atMost(Duration.ofSeconds(20))
                        .until(
                            () -> done.get() == 4 && all.stream().allMatch(WorkerPoolTest::isIdle));
                    return CompletableFuture.supplyAsync(Thread::currentThread, pool).join();
                  })
              .toList();

      assertThat(all).hasSize(4);
      assertThat(used).containsOnly(used.get(0));
    }
  }

  @Test
  void everyTaskRunsOnceAndBeforeThePoolHasClosed() {
    var runs = new AtomicInteger();
    try (pool) {
      Collections.nCopies(100_000, pool).parallelStream()
          .forEach(each -> each.execute(runs::incrementAndGet));
    }
    assertThat(runs).hasValue(100_000);
  }

  private static boolean isIdle(Thread thread) {
    return thread.getState() == Thread.State.TIMED_WAITING;
  }
}
