package dev.freshet.server.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class OutboxTest {
  private record Sent(
      int nodeId, List<String> questions, long timeoutMs, CompletableFuture<List<String>> answer) {}

  private final List<Sent> sent = new ArrayList<>();
  private final Outbox<String, String> outbox = new Outbox<>(this::deliver, "none", Runnable::run);

  @Test
  void questionsForABusyBrokerShareItsNextRequestAndHoldUpNoOther() {
    var a = outbox.ask(1, "a");
    var b = outbox.ask(1, "b");
    var c = outbox.ask(1, "c");
    assertThat(outbox.ask(2, "d")).isNotDone();
    assertThat(sent).extracting(Sent::nodeId).containsExactly(1, 2);

    sent.get(0).answer().complete(List.of("A"));
    assertThat(sent.get(2).questions()).containsExactly("b", "c");
    sent.get(2).answer().complete(List.of("B", "C"));

    assertThat(List.of(a, b, c)).extracting(CompletableFuture::join).containsExactly("A", "B", "C");
    assertThat(sent).hasSize(3);
  }

  @Test
  void whatARequestCannotHoldGoesWithTheNext() {
    for (int i = 0; i < Outbox.MAX_QUESTIONS + 3; i++) {
      assertThat(outbox.ask(1, "q" + i)).isNotDone();
    }
    sent.get(0).answer().complete(List.of("A"));
    assertThat(sent.get(1).questions()).hasSize(Outbox.MAX_QUESTIONS).startsWith("q1");

    sent.get(1).answer().complete(List.of("B"));
    assertThat(sent.get(2).questions()).startsWith("q2");
  }

  @Test
  void aSilentBrokerFailsAllThatWaitAndGetsLongerUntilItAnswers() {
    var first = outbox.ask(1, "a");
    var queued = outbox.ask(1, "b");
    sent.get(0).answer().completeExceptionally(new IOException("The test gives no answer"));
    assertThat(first).isCompletedWithValue("none");
    assertThat(queued).isCompletedWithValue("none");

    assertThat(outbox.ask(1, "c")).isNotDone();
    sent.get(1).answer().complete(List.of("C"));
    assertThat(outbox.ask(1, "d")).isNotDone();

    long usual = Outbox.FIRST_TIMEOUT_MS;
    assertThat(sent).extracting(Sent::timeoutMs).containsExactly(usual, 2 * usual, usual);
  }

  private CompletableFuture<List<String>> deliver(int node, List<String> asked, long timeoutMs) {
    var request = new Sent(node, asked, timeoutMs, new CompletableFuture<>());
    sent.add(request);
    return request.answer();
  }
}
