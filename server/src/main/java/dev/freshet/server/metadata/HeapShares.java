package dev.freshet.server.metadata;

import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.HeapBudget.Step;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.LoggerFactory;

/**
 * How much of the heap metadata may take. Topics have one share and settings another, so that a
 * flood of topics keeps nobody from changing who may create them. Only decisions ask: what is
 * stored is loaded whole. The controller's executor owns it.
 */
final class HeapShares {
  private final HeapBudget heap;
  private final long topicsLimitBytes;
  private final long settingsLimitBytes;

  /** A topic that is created on demand has no answer that could carry the reason. */
  private final Consumer<String> warn;

  /** The limits that have been logged since the metadata last changed its size. */
  private final Set<String> logged = new HashSet<>();

  private long loggedAtBytes;

  HeapShares(HeapBudget heap) {
    this(
        heap,
        why -> LoggerFactory.getLogger(HeapShares.class).warn("An addition is refused: {}", why));
  }

  HeapShares(HeapBudget heap, Consumer<String> warn) {
    this.warn = warn;
    this.heap = heap;
    topicsLimitBytes = topicsLimitOf(heap);
    settingsLimitBytes = heap.heapBytes() / 8;
  }

  /**
   * What an image counts for in the budget. Topics that were stored with a larger heap count only
   * up to their share, so that groups and transactions go on.
   */
  static long chargeOf(MetadataImage image, HeapBudget heap) {
    return Math.min(image.heapBytes(), topicsLimitOf(heap) + image.settingsBytes);
  }

  private static long topicsLimitOf(HeapBudget heap) {
    return heap.heapBytes() / 5 * 2;
  }

  /**
   * Refuses a change that adds to a share and leaves it, or the whole budget, overdrawn.
   *
   * @param counted the image that the budget knows of
   */
  void check(MetadataImage counted, ImageDraft before, ImageDraft after) throws Refusal {
    if (after.topicsBytes() > before.topicsBytes()) {
      checkTopics(counted, after.settingsBytes(), after.topicsBytes());
    }
    if (after.settingsBytes() > before.settingsBytes()) {
      noteSizeOf(counted);
      checkShare(
          "Configs, ACLs, quotas and SCRAM users", after.settingsBytes(), settingsLimitBytes);
      checkBudget(Step.SETTING, after.topicsBytes() + after.settingsBytes() - counted.heapBytes());
    }
  }

  void checkTopics(MetadataImage counted, long settingsBytes, long topicsBytes) throws Refusal {
    noteSizeOf(counted);
    checkShare("Topics and their partitions", topicsBytes, topicsLimitBytes);
    checkBudget(Step.NEWCOMER, topicsBytes + settingsBytes - counted.heapBytes());
  }

  private void checkShare(String what, long wantedBytes, long limitBytes) throws Refusal {
    if (wantedBytes > limitBytes) {
      throw refusal(
          what,
          ("%s would take more than the %d MiB that this heap has for them. Delete what is unused, or"
                  + " raise the heap with FRESHET_HEAP_OPTS.")
              .formatted(what, limitBytes >> 20));
    }
  }

  private void checkBudget(Step step, long growthBytes) throws Refusal {
    if (growthBytes > heap.roomBytes(step)) {
      throw refusal(step.name(), "There is no room for this. " + heap.shortage());
    }
  }

  private void noteSizeOf(MetadataImage counted) {
    if (counted.heapBytes() != loggedAtBytes) {
      loggedAtBytes = counted.heapBytes();
      logged.clear();
    }
  }

  private Refusal refusal(String limit, String message) {
    if (logged.add(limit)) {
      warn.accept(message);
    }
    return new Refusal(Errors.POLICY_VIOLATION, message);
  }
}
