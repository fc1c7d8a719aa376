package dev.freshet.server.console.ask;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.client.Peers;
import dev.freshet.server.metadata.BrokerImage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.message.EnvelopeResponseData;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Puts questions to the brokers of the cluster: to this one directly, and to the others in an
 * Envelope. Each instance has connections of its own. Safe for any thread that may block.
 */
public final class Brokers {
  private final LocalBroker self;
  private final @Nullable Peers peers;
  private final long timeoutMs;

  /**
   * What came of some questions, by node id.
   *
   * @param failures a sentence for each broker that gave no answer
   */
  public record Replies<A>(Map<Integer, A> answers, Map<Integer, String> failures) {
    /** The answers, if every broker gave one. */
    public Map<Integer, A> all() {
      if (!failures.isEmpty()) {
        throw new Unanswered(String.join(" ", failures.values()));
      }
      return answers;
    }
  }

  /** A single node has no peers. */
  public Brokers(LocalBroker self, @Nullable Peers peers, long timeoutMs) {
    this.self = self;
    this.peers = peers;
    this.timeoutMs = timeoutMs;
  }

  public <A> A ask(int nodeId, Question<A> question) {
    return requireNonNull(askEach(Map.of(nodeId, question)).all().get(nodeId));
  }

  /** The brokers work side by side. */
  public <A> Replies<A> askEach(Map<Integer, ? extends Question<A>> questions) {
    Map<Integer, CompletableFuture<EnvelopeResponseData>> sent = new HashMap<>();
    questions.forEach(
        (nodeId, question) -> {
          if (nodeId != self.id()) {
            sent.put(nodeId, send(nodeId, question));
          }
        });
    List<Integer> ownFirst = new ArrayList<>(questions.keySet());
    ownFirst.sort(Comparator.comparing(sent::containsKey));
    var replies = new Replies<A>(new TreeMap<>(), new TreeMap<>());
    for (int nodeId : ownFirst) {
      Question<A> question = requireNonNull(questions.get(nodeId));
      var reply = sent.get(nodeId);
      try {
        A answer =
            reply == null
                ? question.answer(self)
                : Letters.open(reply.join(), question.answerType());
        replies.answers().put(nodeId, answer);
      } catch (Unanswered e) {
        replies.failures().put(nodeId, failure(nodeId, e));
      } catch (CompletionException e) {
        replies.failures().put(nodeId, failure(nodeId, requireNonNull(e.getCause())));
      }
    }
    return replies;
  }

  private CompletableFuture<EnvelopeResponseData> send(int nodeId, Question<?> question) {
    BrokerImage broker = self.controller().image().broker(nodeId);
    if (peers == null || broker == null) {
      return CompletableFuture.failedFuture(new Unanswered("it is not in the cluster"));
    }
    return peers.send(
        nodeId, Letters.seal(question, broker.epoch()), 0, new EnvelopeResponseData(), timeoutMs);
  }

  private static String failure(int nodeId, Throwable cause) {
    LoggerFactory.getLogger(Brokers.class).debug("Broker {} did not answer", nodeId, cause);
    // Other messages can hold paths and addresses, which not every caller may see.
    String reason =
        cause instanceof Unanswered ? cause.getMessage() : "it cannot be reached, or is too slow";
    return "Broker " + nodeId + " does not answer: " + reason + ".";
  }
}
