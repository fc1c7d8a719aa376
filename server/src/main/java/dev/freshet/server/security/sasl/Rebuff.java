package dev.freshet.server.security.sasl;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** What a client's failed login gets, besides its error: a line in the log, and a wait. */
record Rebuff(LoginTools tools, long delayMs, String listenerName, InetSocketAddress client) {
  /** Logs at once, and gives {@code answer} after the delay. */
  <T> CompletableFuture<T> deliver(String cause, T answer) {
    tools.failures().warn("Failed login from " + client + " on " + listenerName + ": " + cause);
    var delayed = new CompletableFuture<T>();
    tools.clock().schedule(delayMs, () -> delayed.complete(answer));
    return delayed;
  }
}
