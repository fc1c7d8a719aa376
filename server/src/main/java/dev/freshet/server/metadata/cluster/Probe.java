package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.BrokerImage;
import java.util.concurrent.CompletableFuture;

/** Tells a process that has died from one that is only slow. */
@FunctionalInterface
public interface Probe {
  /** Gives true only if the broker's machine says that nothing listens on its inter-broker port. */
  CompletableFuture<Boolean> isRefused(BrokerImage broker);
}
