package dev.freshet.server.quorum;

import dev.freshet.server.config.ClusterConfig.Contact;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Greets the listed controllers over and over while a node starts, and keeps what each last said.
 */
final class Canvass {
  private static final long INTERVAL_MS = 100;
  private static final long TIMEOUT_MS = 3000;

  /**
   * @param greeting null if the last call failed
   * @param silence why
   */
  record Answer(Contact contact, @Nullable Greeting greeting, String silence) {}

  private final Node node;
  private final Map<Contact, Answer> answers = new ConcurrentHashMap<>();
  private volatile boolean stopped;

  Canvass(Node node) {
    this.node = node;
  }

  void start() {
    node.config().contacts().forEach(this::greet);
  }

  void stop() {
    stopped = true;
  }

  /** Whether the first call to this node's own address has ended, if that address is listed. */
  boolean hasTriedOwnAddress() {
    return node.config().contacts().stream()
        .allMatch(
            contact -> contact.nodeId() != node.self().nodeId() || answers.containsKey(contact));
  }

  boolean hasTriedAll() {
    return answers.size() == node.config().contacts().size();
  }

  /** One for each listed controller, this node included. */
  List<Answer> answers() {
    return node.config().contacts().stream()
        .map(contact -> answers.getOrDefault(contact, new Answer(contact, null, "no answer yet")))
        .toList();
  }

  /** The ids of all listed controllers, in order; empty while any is unknown. */
  List<Integer> quorumIds() {
    List<Integer> ids = new ArrayList<>();
    for (Answer answer : answers()) {
      Greeting greeting = answer.greeting();
      ids.add(greeting == null ? answer.contact().nodeId() : greeting.member().nodeId());
    }
    return ids.contains(Contact.UNKNOWN_ID) ? List.of() : ids.stream().sorted().toList();
  }

  private void greet(Contact contact) {
    if (!stopped) {
      node.loop()
          .when(
              node.caller()
                  .call(contact, Call.HELLO, new byte[0], TIMEOUT_MS)
                  .thenApply(Greeting::read),
              greeting -> note(new Answer(contact, greeting, "")),
              failure -> note(new Answer(contact, null, String.valueOf(failure.getMessage()))));
    }
  }

  private void note(Answer answer) {
    answers.put(answer.contact(), answer);
    node.loop().after(INTERVAL_MS, () -> greet(answer.contact()));
  }
}
