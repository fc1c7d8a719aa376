package dev.freshet.server.network;

import static dev.freshet.server.network.Wire.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.api.RefusedRequestException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest {
  private final Wire wire = new Wire();
  private final Wire.Client client = wire.connect();

  @AfterEach
  void leaksNothing() {
    wire.close();
  }

  @Test
  void aPauseHoldsUpTheNextRequestButNotTheAnswer() {
    client.send(request(1)).send(request(2));
    wire.started().get(0).call().pauseRequests(1000);
    wire.started().get(0).answer();

    wire.pass(999);
    assertThat(client.answers()).containsExactly(1);
    assertThat(wire.startedIds()).containsExactly(1);
    assertThat(client.isPushedBack()).isTrue();

    wire.pass(2);
    assertThat(wire.startedIds()).containsExactly(1, 2);
  }

  @Test
  void aRequestThatIsSuspendedBeforeItsEffectHoldsUpTheNext() {
    client.send(request(1)).send(request(2));

    assertThat(wire.startedIds()).containsExactly(1);
    assertThat(client.isPushedBack()).isTrue();

    wire.started().get(0).call().tookEffect();

    assertThat(wire.startedIds()).containsExactly(1, 2);
  }

  @Test
  void answersLeaveInTheOrderOfTheirRequests() {
    client.send(request(1)).send(request(2)).send(request(3));
    wire.started().get(0).call().tookEffect();
    wire.started().get(1).answer();
    wire.started().get(2).answer();
    assertThat(client.answers()).isEmpty();

    wire.started().get(0).answer();

    assertThat(client.answers()).containsExactly(1, 2, 3);
  }

  @Test
  void aDroppedAnswerHoldsUpNone() {
    client.send(request(1)).send(request(2));

    wire.started().get(0).call().dropAnswer();
    wire.started().get(0).answer();
    wire.started().get(1).answer();

    assertThat(client.answers()).containsExactly(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 5, 31, 33, 64})
  void framesMayBeCutAnywhere(int pieceBytes) {
    byte[] stream = ByteBuffer.allocate(96).put(request(0)).put(request(1)).put(request(2)).array();
    for (int from = 0; from < stream.length; from += pieceBytes) {
      client.send(stream, from, Math.min(from + pieceBytes, stream.length));
    }

    IntStream.range(0, 3).forEach(id -> wire.started().get(id).answer());

    assertThat(client.answers()).containsExactly(0, 1, 2);
  }

  @Test
  void requestsThatArrivedWholeRunAfterADisconnectAndAreAbandoned() {
    var abandoned = new ArrayList<Integer>();
    client.send(
        ByteBuffer.allocate(74).put(request(1)).put(request(2)).put(request(3), 0, 10).array());
    wire.started().get(0).call().onAbandoned(() -> abandoned.add(1));

    client.disconnect();
    wire.started().get(0).answer();
    wire.started().get(1).call().onAbandoned(() -> abandoned.add(2));

    assertThat(wire.startedIds()).containsExactly(1, 2);
    assertThat(abandoned).containsExactly(1, 2);
  }

  @Test
  void aHandlersFailureClosesOnlyItsConnection() {
    Wire.Client other = wire.connect().send(request(2));
    client.send(request(1));

    wire.started()
        .get(0)
        .outcome()
        .completeExceptionally(new RefusedRequestException("on purpose"));
    wire.started().get(1).answer();

    assertThat(client.isOpen()).isFalse();
    assertThat(other.answers()).containsExactly(2);
  }

  @Test
  void anIdleConnectionIsClosedUnlessItIsOwedAnAnswer() {
    Wire.Client waiting = wire.connect().send(request(1));

    wire.pass(Wire.IDLE_MS);
    assertThat(client.isOpen()).isTrue();
    wire.pass(Wire.IDLE_MS / 2);

    assertThat(client.isOpen()).isFalse();
    assertThat(waiting.isOpen()).isTrue();
  }
}
