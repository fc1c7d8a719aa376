package dev.freshet.server.coordinator;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/** An operation on its way through a shard, and the future of its answer. */
record Request<S, T>(
    Operation<S, T> operation, Function<Errors, T> failure, CompletableFuture<T> answer) {

  void fail(Errors error) {
    answer.complete(failure.apply(error));
  }
}
