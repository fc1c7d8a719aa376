package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever clients do, and whatever fails, no invariant breaks and every request is answered. */
final class RandomGroupTest extends GroupScript {
  private final List<CompletableFuture<?>> answers = new ArrayList<>();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 60));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyRequestIsAnsweredAndTheGroupEndsEmpty(int seed) {
    var random = new Random(seed);
    restartWith("group.max.size", 3 + random.nextInt(3));
    restartWith("group.initial.rebalance.delay.ms", 3000L * random.nextInt(2));
    log.maxBatchBytes = random.nextBoolean() ? 400 : 4000;
    Client[] clients = Stream.generate(() -> newClient(random)).limit(5).toArray(Client[]::new);
    long acknowledged = -1;

    for (int step = 0; step < 400; step++) {
      int index = random.nextInt(clients.length);
      Client client = clients[index];
      switch (random.nextInt(16)) {
        case 0, 1, 2 -> answers.add(client.join().joined);
        case 3 -> answers.add(client.sendJoin().joined);
        case 4 -> Stream.of(clients).forEach(each -> answers.add(each.join().joined));
        case 5, 6, 7 -> {
          client.assign(clients);
          answers.add(client.synced);
        }
        case 8 -> answers.add(groups.heartbeat(GROUP, client.claim()));
        case 9 -> answers.add(groups.leave(GROUP, List.of(client.claim())));
        case 10, 11 -> clients[index] = newClient(random);
        case 12 -> clock.advance(random.nextInt(SESSION_MS));
        case 13 -> client.protocols = newClient(random).protocols;
        case 14 ->
            acknowledged = client.commit("orders", step) == Errors.NONE ? step : acknowledged;
        default -> disturb(random);
      }
    }

    log.failNextAppend(Errors.NONE);
    assertThat(offsets().getOrDefault("orders", -1L)).isEqualTo(acknowledged);
    clock.advance(4 * REBALANCE_MS);
    assertThat(answers).allMatch(answer -> answer.isDone() && !answer.isCompletedExceptionally());
    assertThat(state()).isIn("Empty", "Dead");
  }

  private Client newClient(Random random) {
    List<String> protocols = new ArrayList<>(List.of("a", "b", "c"));
    Collections.shuffle(protocols, random);
    var client = new Client().instance(random.nextBoolean() ? null : "static" + random.nextInt(3));
    client.protocols = protocols.subList(0, 1 + random.nextInt(3));
    client.modern = random.nextBoolean();
    client.rebalanceMs = random.nextInt(REBALANCE_MS);
    return client;
  }

  private void disturb(Random random) {
    if (random.nextBoolean()) {
      restart();
    } else {
      log.failNextAppend(Errors.KAFKA_STORAGE_ERROR);
    }
  }
}
