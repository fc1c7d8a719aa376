package dev.freshet.server.network;

import static dev.freshet.server.network.MemoryBudget.PATIENCE_MS;
import static dev.freshet.server.network.Wire.LIMIT_BYTES;
import static dev.freshet.server.network.Wire.MIB;
import static dev.freshet.server.network.Wire.request;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryBudgetTest {
  private static final byte[] LARGE = request(0, 6 * MIB);

  private final Wire wire = new Wire();

  @AfterEach
  void leaksNothing() {
    wire.close();
  }

  @Test
  void wholeFramesThatTogetherPassTheLimitAreServedInTurnHoweverLongThatTakes() {
    List<Wire.Client> clients =
        Stream.generate(() -> wire.connect().send(LARGE)).limit(10).toList();

    for (int served = 0; served < clients.size(); served++) {
      wire.pass(2 * PATIENCE_MS);
      assertThat(wire.allocatedBytes()).isLessThan(2 * LIMIT_BYTES);
      wire.started().get(served).answer();
    }

    assertThat(clients).allSatisfy(client -> assertThat(client.answers()).containsExactly(0));
  }

  @Test
  void aSmallRequestNeverWaitsForMemory() {
    sendHalfFrames(20);

    wire.connect().send(request(1, 60_000));

    assertThat(wire.startedIds()).containsExactly(1);
  }

  @Test
  void anOrdinaryRequestDoesNotQueueBehindAllHalfSentFrames() {
    sendHalfFrames(40);

    wire.connect().send(request(1, MIB));
    wire.pass(3 * PATIENCE_MS);

    assertThat(wire.startedIds()).containsExactly(1);
  }

  @Test
  void aStalledFrameIsLeftAloneUntilOthersNeedItsMemory() {
    Wire.Client stalled = wire.connect().send(LARGE, 0, 5 * MIB);
    wire.pass(10 * PATIENCE_MS);
    assertThat(stalled.isOpen()).isTrue();

    wire.connect().send(LARGE);
    wire.pass(PATIENCE_MS);

    assertThat(stalled.isOpen()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 600_000})
  void underPressureASlowSenderIsKeptAndATrickleIsNot(int bytesPerSecond) {
    Wire.Client slow = wire.connect().send(LARGE, 0, 2 * MIB + 1);
    wire.pass(1);
    wire.connect().send(LARGE);

    for (int second = 0, sent = 2 * MIB + 1; second < 5; second++, sent += bytesPerSecond) {
      slow.send(LARGE, sent, sent + bytesPerSecond);
      wire.pass(1_000);
    }

    assertThat(slow.isOpen()).isEqualTo(bytesPerSecond > 100);
  }

  @Test
  void aDisconnectPassesTheOverdraftOn() {
    List<Wire.Client> halves = sendHalfFrames(6);
    wire.connect().send(LARGE);
    assertThat(wire.started()).isEmpty();

    halves.forEach(Wire.Client::disconnect);

    assertThat(wire.startedIds()).containsExactly(0);
  }

  @Test
  void aStatedSizeAloneTakesNoMemory() {
    wire.connect().send(LARGE, 0, Integer.BYTES);
    wire.pass(1);

    assertThat(wire.allocatedBytes()).isZero();
  }

  private List<Wire.Client> sendHalfFrames(int count) {
    var clients =
        Stream.generate(() -> wire.connect().send(LARGE, 0, 3 * MIB)).limit(count).toList();
    assertThat(wire.started()).isEmpty();
    return clients;
  }
}
