package dev.freshet.server.quorum;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A call certainly had no effect, so it can be made again. Any other failure leaves that open. */
final class Declined extends IOException {
  Declined(String reason) {
    super(reason);
  }

  static <T> CompletableFuture<T> future(String reason) {
    return CompletableFuture.failedFuture(new Declined(reason));
  }

  static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? unwrap(cause) : failure;
  }
}
