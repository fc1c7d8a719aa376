package dev.freshet.server.controls;

import java.time.Duration;
import java.util.Locale;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Something to go wrong, and the requests to which it happens. Start from one of the four factory
 * methods and narrow it; whatever is null matches everything.
 *
 * <pre>{@code
 * Fault.error("NOT_ENOUGH_REPLICAS").api("Produce").topic("orders").partition(1).times(2)
 * }</pre>
 *
 * @param error for {@link Effect#ERROR}, its name in the protocol
 * @param delay for {@link Effect#DELAY}
 * @param api its name in the protocol, such as {@code Produce}. Without one, a fault on a topic or
 *     partition hits Produce, Fetch and ShareFetch.
 * @param node the id of the broker that gets the request
 * @param times how many requests it hits; null for all until it is removed
 */
public record Fault(
    Effect effect,
    @Nullable String error,
    @Nullable Duration delay,
    @Nullable String api,
    @Nullable String topic,
    @Nullable Integer partition,
    @Nullable String clientId,
    @Nullable Integer node,
    @Nullable Integer times) {

  private static final Duration MAX_DELAY = Duration.ofDays(1);

  /** What happens to a request. */
  public enum Effect {
    /** It is answered with an error, and not carried out. */
    ERROR,
    /** It is carried out late. */
    DELAY,
    /** Its connection is closed, and it is not carried out. */
    DISCONNECT,
    /** It is carried out, and its connection is closed in place of the answer. */
    LOSE_ANSWER
  }

  /**
   * Checks what can be checked without a broker.
   *
   * @throws ControlException if the parts do not make a fault
   */
  public Fault {
    require(
        (effect == Effect.ERROR) == (error != null),
        "An error goes with the effect error, which needs one.");
    require(
        (effect == Effect.DELAY) == (delay != null),
        "A delay goes with the effect delay, which needs one.");
    require(
        delay == null || (!delay.isNegative() && delay.compareTo(MAX_DELAY) <= 0),
        "A delay must be between zero and one day.");
    require(partition == null || partition >= 0, "A partition cannot be negative.");
    require(times == null || times > 0, "A fault must happen at least 1 time.");
    error = error == null ? null : canonical(error);
  }

  /** Answers with an error, given by its name, such as {@code NOT_LEADER_OR_FOLLOWER}, or code. */
  public static Fault error(String error) {
    return new Fault(Effect.ERROR, error, null, null, null, null, null, null, null);
  }

  /** Holds a request up, in real time, or until the fault is removed. */
  public static Fault delay(Duration delay) {
    return new Fault(Effect.DELAY, null, delay, null, null, null, null, null, null);
  }

  /** Drops the connection before the request is carried out. */
  public static Fault disconnect() {
    return new Fault(Effect.DISCONNECT, null, null, null, null, null, null, null, null);
  }

  /** Carries the request out, and drops the connection in place of the answer. */
  public static Fault loseAnswer() {
    return new Fault(Effect.LOSE_ANSWER, null, null, null, null, null, null, null, null);
  }

  public Fault api(String name) {
    return new Fault(effect, error, delay, name, topic, partition, clientId, node, times);
  }

  public Fault topic(String name) {
    return new Fault(effect, error, delay, api, name, partition, clientId, node, times);
  }

  public Fault partition(int index) {
    return new Fault(effect, error, delay, api, topic, index, clientId, node, times);
  }

  public Fault clientId(String id) {
    return new Fault(effect, error, delay, api, topic, partition, id, node, times);
  }

  public Fault node(int nodeId) {
    return new Fault(effect, error, delay, api, topic, partition, clientId, nodeId, times);
  }

  public Fault times(int count) {
    return new Fault(effect, error, delay, api, topic, partition, clientId, node, count);
  }

  /** Whether it looks at the topics and partitions in a request. */
  boolean isScoped() {
    return topic != null || partition != null;
  }

  boolean appliesTo(String name) {
    if (api != null) {
      return api.equals(name);
    }
    // Clients take a failed login as final, so it has to be asked for.
    return isScoped()
        ? name.equals("Produce") || name.equals("Fetch") || name.equals("ShareFetch")
        : !name.startsWith("Sasl");
  }

  private static String canonical(String nameOrCode) {
    String wanted = nameOrCode.toUpperCase(Locale.ROOT);
    for (Errors known : Errors.values()) {
      if (known != Errors.NONE
          && (known.name().equals(wanted) || Short.toString(known.code()).equals(wanted))) {
        return known.name();
      }
    }
    throw ControlException.invalid(
        "The protocol has no error "
            + ControlException.quoted(nameOrCode)
            + ". Use a name such as NOT_LEADER_OR_FOLLOWER, or its code.");
  }

  private static void require(boolean holds, String message) {
    if (!holds) {
      throw ControlException.invalid(message);
    }
  }
}
