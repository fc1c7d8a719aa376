package dev.freshet.server.controls;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.metadata.MetadataImage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * Puts the requests of one API through the faults that are in their way, and then to its handler.
 */
final class FaultyHandler<Q extends ApiMessage> implements Handler<Q> {
  private final Api<Q> api;
  private final Host host;
  private final Faults faults;

  FaultyHandler(Api<Q> api, Host host, Faults faults) {
    this.api = api;
    this.host = host;
    this.faults = faults;
  }

  @Override
  public CompletableFuture<? extends ApiMessage> handle(Call call, Q request) {
    return through(inTheWayOf(call), call, request);
  }

  List<ActiveFault> inTheWayOf(Call call) {
    return faults.inTheWayOf(host.node().id(), api.name(), call.clientId());
  }

  CompletableFuture<? extends ApiMessage> through(List<ActiveFault> ahead, Call call, Q request) {
    for (int index = 0; index < ahead.size(); index++) {
      ActiveFault next = ahead.get(index);
      if (isInScope(next.fault(), request) && next.tryHit()) {
        return suffer(next, ahead.subList(index + 1, ahead.size()), call, request);
      }
    }
    return api.handler().handle(call, request);
  }

  private CompletableFuture<? extends ApiMessage> suffer(
      ActiveFault active, List<ActiveFault> ahead, Call call, Q request) {
    return switch (active.fault().effect()) {
      case ERROR -> {
        var answer = refuse(active.fault(), ahead, call, request);
        // Closing is how a broker tells a producer that expects no answer of an error.
        yield request instanceof ProduceRequestData produce && produce.acks() == 0
            ? answer.thenCompose(unsent -> hangUp(active))
            : answer;
      }
      case DELAY ->
          active
              .delay(host.clock())
              .thenComposeAsync(
                  carryOut ->
                      carryOut
                          ? through(ahead, call, request).thenApply(ApiMessage.class::cast)
                          : hangUp(active),
                  call.loop());
      case DISCONNECT -> hangUp(active);
      case LOSE_ANSWER -> through(ahead, call, request).thenCompose(lost -> hangUp(active));
    };
  }

  /** Refuses the part of a request that a fault is about, and carries out the rest. */
  private CompletableFuture<? extends ApiMessage> refuse(
      Fault fault, List<ActiveFault> ahead, Call call, Q request) {
    Errors error = Errors.valueOf(requireNonNull(fault.error()));
    if (!fault.isScoped()) {
      return completedFuture(api.refuse(request, call.version(), error));
    }
    Layout<?, ?> layout = Layouts.of(api.name());
    if (layout.join() == null) {
      BiPredicate<String, Integer> scope = scopeOf(fault);
      var faulty = new FaultyCall(call, (topic, at) -> scope.test(topic, at) ? error : Errors.NONE);
      return through(ahead, faulty, request);
    }
    MetadataImage image = host.node().image();
    @SuppressWarnings("unchecked") // A message duplicates as its own class.
    Q hit = (Q) request.duplicate();
    layout.remove(hit, image, scopeOf(fault).negate());
    layout.remove(request, image, scopeOf(fault));
    ApiMessage refusal = api.refuse(hit, call.version(), error);
    boolean namesBrokers = request instanceof MetadataRequestData;
    if (!namesBrokers && !layout.anyMatch(request, image, (topic, partition) -> true)) {
      return completedFuture(refusal);
    }
    if (request instanceof FetchRequestData fetch) {
      fetch.setMaxWaitMs(0); // An error is news enough.
    }
    return through(ahead, call, request).thenApply(answer -> layout.joined(answer, refusal));
  }

  private boolean isInScope(Fault fault, Q request) {
    return !fault.isScoped()
        || Layouts.of(api.name()).anyMatch(request, host.node().image(), scopeOf(fault));
  }

  static BiPredicate<String, Integer> scopeOf(Fault fault) {
    return (topic, partition) ->
        (fault.topic() == null || fault.topic().equals(topic))
            && (fault.partition() == null || fault.partition().equals(partition));
  }

  private CompletableFuture<ApiMessage> hangUp(ActiveFault cause) {
    return failedFuture(
        new RefusedRequestException("injected fault " + cause.id() + " hit its " + api.name()));
  }
}
