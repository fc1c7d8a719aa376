package dev.freshet.server.api;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.Access;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** A handler behind its guard. Whoever may do everything goes straight through. */
final class GuardedHandler<Q extends ApiMessage> implements Handler<Q> {
  private final Api<Q> api;
  private final Supplier<MetadataImage> image;

  /** Made on first use, by however many threads race for it. */
  private volatile @Nullable Guard<Q, ?> guard;

  private GuardedHandler(Api<Q> api, Supplier<MetadataImage> image) {
    this.api = api;
    this.image = image;
  }

  static <Q extends ApiMessage> Api<Q> around(Api<Q> api, Supplier<MetadataImage> image) {
    return api.withHandler(new GuardedHandler<>(api, image));
  }

  @Override
  public CompletableFuture<? extends ApiMessage> handle(Call call, Q request) {
    Access access = call.access();
    if (access == Access.ALL) {
      return api.handler().handle(call, request);
    }
    Guard<Q, ?> made = guard;
    if (made == null) {
      made = api.guard().get();
      guard = made;
    }
    return serve(made, new Caller(call, access, image.get()), request);
  }

  @SuppressWarnings("unchecked") // A test compares the answer type of each guard with its API's.
  private <A extends ApiMessage> CompletableFuture<A> serve(
      Guard<Q, A> typed, Caller caller, Q request) {
    return typed.serve(
        caller, request, () -> (CompletableFuture<A>) api.handler().handle(caller.call(), request));
  }
}
