package dev.freshet.server.group.registry;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Ends a heartbeat with an error for its client. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  public final Errors error;

  public Refusal(Errors error, String message) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.error = error;
  }

  /** For an id that names no group of a kind, such as "share", but perhaps another. */
  public static Refusal noGroup(String groupId, String kind, @Nullable Group other) {
    return new Refusal(
        Errors.GROUP_ID_NOT_FOUND,
        "Group "
            + printable(groupId)
            + (other == null ? " not found." : " is not a " + kind + " group."));
  }

  public static Refusal noMember(String groupId, String memberId) {
    return new Refusal(
        Errors.UNKNOWN_MEMBER_ID,
        "Group " + printable(groupId) + " has no member " + printable(memberId) + ".");
  }

  public static Refusal noMemory() {
    return new Refusal(
        Errors.POLICY_VIOLATION,
        "The broker has no memory for more. Delete what is unused, or raise its heap; see its log.");
  }

  /** For a write that was turned down. */
  public static Refusal notStored(Effects<?> effects) {
    return effects.admits(Demand.UPKEEP) ? tooLarge() : noMemory();
  }

  private static Refusal tooLarge() {
    return new Refusal(
        Errors.UNKNOWN_SERVER_ERROR,
        "The state of the group is too large to store. Raise max.message.bytes of __consumer_offsets.");
  }
}
