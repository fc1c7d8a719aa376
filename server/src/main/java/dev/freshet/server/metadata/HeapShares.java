package dev.freshet.server.metadata;

import org.apache.kafka.common.protocol.Errors;
import org.slf4j.LoggerFactory;

/**
 * How much of the heap metadata may take. Topics have one share and settings another, so that a
 * flood of topics keeps nobody from changing who may create them. Only decisions ask: what is
 * stored is loaded whole. The controller's executor owns it.
 */
final class HeapShares {
  private final long topicsLimitBytes;
  private final long settingsLimitBytes;

  /** A topic that is created on demand has no answer that could carry the reason. */
  private boolean logged;

  HeapShares(long heapBytes) {
    topicsLimitBytes = heapBytes / 5 * 2;
    settingsLimitBytes = heapBytes / 8;
  }

  /** Refuses a change that adds to a share and leaves it overdrawn. */
  void check(ImageDraft before, ImageDraft after) throws Refusal {
    if (after.topicsBytes() > before.topicsBytes()) {
      checkTopics(after.topicsBytes());
    }
    if (after.settingsBytes() > Math.max(before.settingsBytes(), settingsLimitBytes)) {
      throw refusal("Configs, ACLs, quotas and SCRAM users", settingsLimitBytes);
    }
  }

  void checkTopics(long wantedBytes) throws Refusal {
    if (wantedBytes > topicsLimitBytes) {
      throw refusal("Topics and their partitions", topicsLimitBytes);
    }
  }

  private Refusal refusal(String what, long limitBytes) {
    String message =
        ("%s would take more than the %d MiB that this heap has for them. Delete what is unused, or"
                + " raise the heap with FRESHET_HEAP_OPTS.")
            .formatted(what, limitBytes >> 20);
    if (!logged) {
      logged = true;
      LoggerFactory.getLogger(HeapShares.class).warn("An addition is refused: {}", message);
    }
    return new Refusal(Errors.POLICY_VIOLATION, message);
  }
}
