package dev.freshet.server.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.security.acl.Operation;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * What an API needs of its caller, and how it says no. A guard stands in front of the handler when
 * the broker has an authorizer. It keeps no state, and is called on the connection's event loop.
 *
 * @param <Q> the request
 * @param <A> its answer
 */
public interface Guard<Q extends ApiMessage, A extends ApiMessage> {
  /** The answer that refuses all of a request. */
  A refuse(Q request, short version, Errors error);

  /**
   * Answers a request, with the handler's help as far as the caller may have it. The guard may
   * first take parts out of the request, and afterwards out of the answer.
   */
  CompletableFuture<A> serve(Caller caller, Q request, Supplier<CompletableFuture<A>> handler);

  /** Builds the answer that refuses all of a request. */
  @FunctionalInterface
  interface Refuser<Q, A> {
    A refuse(Q request, short version, Errors error);
  }

  /** Gives {@code NONE}, or the error with which all of a request is refused. */
  @FunctionalInterface
  interface Need<Q> {
    Errors check(Caller caller, Q request);
  }

  /** For an API that anyone who is connected may use. */
  static <Q extends ApiMessage, A extends ApiMessage> Guard<Q, A> open(Refuser<Q, A> refuser) {
    return needing((caller, request) -> Errors.NONE, refuser);
  }

  /** For an API that needs one operation on the cluster. */
  static <Q extends ApiMessage, A extends ApiMessage> Guard<Q, A> onCluster(
      Operation operation, Refuser<Q, A> refuser) {
    return needing((caller, request) -> caller.checkCluster(operation), refuser);
  }

  /** For an API whose requests are allowed or refused as a whole. */
  static <Q extends ApiMessage, A extends ApiMessage> Guard<Q, A> needing(
      Need<Q> need, Refuser<Q, A> refuser) {
    return new Guard<>() {
      @Override
      public A refuse(Q request, short version, Errors error) {
        return refuser.refuse(request, version, error);
      }

      @Override
      public CompletableFuture<A> serve(
          Caller caller, Q request, Supplier<CompletableFuture<A>> handler) {
        Errors error = need.check(caller, request);
        return error == Errors.NONE
            ? handler.get()
            : completedFuture(refuse(request, caller.version(), error));
      }
    };
  }

  /** This guard, with a step that takes out of each answer what the caller may not see. */
  default Guard<Q, A> censoring(BiConsumer<Caller, A> censor) {
    Guard<Q, A> inner = this;
    return new Guard<>() {
      @Override
      public A refuse(Q request, short version, Errors error) {
        return inner.refuse(request, version, error);
      }

      @Override
      public CompletableFuture<A> serve(
          Caller caller, Q request, Supplier<CompletableFuture<A>> handler) {
        return inner.serve(
            caller,
            request,
            () -> caller.amend(handler.get(), answer -> censor.accept(caller, answer)));
      }
    };
  }
}
