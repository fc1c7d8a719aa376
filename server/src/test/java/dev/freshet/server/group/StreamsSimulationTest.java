package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.group.streams.StreamsAnswer;
import dev.freshet.server.group.streams.StreamsAnswer.Orders;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded histories of a streams group, with crashes, lost answers, reloads and compaction. */
class StreamsSimulationTest extends StreamsScript {
  private final List<String> vacantInstances = new ArrayList<>();
  private Random random;
  private int partitions = 4;
  private int standbys;
  private boolean plantBug;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 40));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noTaskRunsTwiceAndTheGroupConverges(int seed) {
    simulate(seed);
  }

  @Test
  void aMemberThatRunsOnAfterItsSessionIsCaught() {
    plantBug = true;
    assertThatThrownBy(() -> IntStream.range(0, 5).forEach(this::simulate))
        .hasMessageContaining("duplicate");
  }

  private void simulate(int seed) {
    random = new Random(seed);
    for (int step = 0; step < 500; step++) {
      if (random.nextInt(8) == 0 || threads.isEmpty()) {
        disturb();
      } else {
        act(any());
      }
      assertNoTaskRunsTwice();
    }
    launch();
    for (int ms = 0; ms < 2 * SESSION_MS; ms += 1000) {
      advance(1000);
      threads.forEach(this::call);
      threads.forEach(StreamThread::obey);
      assertNoTaskRunsTwice();
    }
    assertThat(described().state()).isEqualTo("Stable");
    long processes = threads.stream().map(thread -> thread.processId).distinct().count();
    assertThat(threads.stream().flatMap(thread -> thread.running.active().stream()))
        .hasSize(partitions);
    assertThat(threads.stream().flatMap(thread -> thread.running.standby().stream()))
        .hasSize(partitions * (int) Math.min(standbys, processes - 1));
  }

  private void act(StreamThread thread) {
    switch (random.nextInt(8)) {
      case 0 -> thread.heartbeatInVain();
      case 1, 2, 3 -> thread.obey();
      default -> call(thread);
    }
  }

  private void call(StreamThread thread) {
    StreamsAnswer answer = thread.send(thread.epoch);
    if (answer instanceof Orders orders) {
      thread.take(orders);
    } else {
      assertThat(((StreamsAnswer.Refused) answer).error())
          .isIn(
              Errors.UNKNOWN_MEMBER_ID,
              Errors.FENCED_MEMBER_EPOCH,
              Errors.GROUP_ID_NOT_FOUND,
              Errors.UNRELEASED_INSTANCE_ID);
      thread.giveUp();
    }
  }

  private void disturb() {
    switch (threads.isEmpty() ? 0 : random.nextInt(11)) {
      case 0, 1, 2 -> launch();
      case 3 -> leave(any());
      case 4 -> threads.remove(any());
      case 5 -> any().giveUp();
      case 6 -> {
        compact(random.nextBoolean());
        restart();
      }
      case 7 -> {
        standbys = random.nextInt(3);
        configure("streams.num.standby.replicas", standbys);
      }
      case 8 -> {
        setPartitionCount("orders", ++partitions);
        call(any());
        setPartitionCount(CHANGELOG, partitions);
      }
      default -> advance(random.nextInt(SESSION_MS));
    }
  }

  private void launch() {
    StreamThread thread = thread("process-" + random.nextInt(4));
    if (random.nextBoolean()) {
      thread.instanceId = vacantInstances.isEmpty() ? thread.id : vacantInstances.remove(0);
    }
  }

  private void leave(StreamThread thread) {
    if (thread.instanceId != null) {
      vacantInstances.add(thread.instanceId);
    }
    thread.leave(thread.instanceId == null ? -1 : -2);
  }

  /**
   * Members stop their tasks before their session or their time to give tasks up can have ended.
   */
  private void advance(int ms) {
    for (StreamThread thread : threads) {
      if (!plantBug && clock.monotonicMs() + ms - thread.renewedAtMs >= SESSION_MS) {
        thread.giveUp();
      }
      thread.obey();
    }
    clock.advance(ms);
  }

  private StreamThread any() {
    return threads.get(random.nextInt(threads.size()));
  }
}
