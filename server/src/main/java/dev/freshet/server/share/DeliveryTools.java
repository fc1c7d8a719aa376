package dev.freshet.server.share;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.sharestate.ShareStates;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** What a broker lends to its share partitions. */
public record DeliveryTools(
    ShareStates states,
    DeadLetters deadLetters,
    Supplier<MetadataImage> image,
    Clock clock,
    Executor ioPool) {

  /** The time of locks, which jumps with the controls' clock but not with the system's date. */
  long lockTimeMs() {
    return clock.monotonicMs() + clock.aheadMs();
  }
}
