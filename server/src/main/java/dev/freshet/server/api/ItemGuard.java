package dev.freshet.server.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * Guards an API whose requests list things that are allowed or denied one by one. The handler gets
 * the request without those that are denied, and their refusals are added to its answer.
 *
 * @param <I> an item of the request
 */
public abstract class ItemGuard<Q extends ApiMessage, A extends ApiMessage, I>
    implements Guard<Q, A> {
  /** An item that the handler does not get. */
  public record Denied<I>(I item, Errors error) {}

  private final Function<Q, Collection<I>> items;
  private final Supplier<A> newAnswer;

  /** The first function gives the request's own list, which the guard changes. */
  protected ItemGuard(Function<Q, Collection<I>> items, Supplier<A> newAnswer) {
    this.items = items;
    this.newAnswer = newAnswer;
  }

  /** Gives {@code NONE}, or the error that one item gets. */
  protected abstract Errors check(Caller caller, I item);

  protected abstract void addRefusals(A answer, List<Denied<I>> denied);

  /** Gives {@code NONE}, or the error that all items get. */
  protected Errors checkWhole(Caller caller, Q request) {
    return Errors.NONE;
  }

  /** Whether the handler has something to say even if every item is denied. */
  protected boolean answersWithoutItems() {
    return false;
  }

  @Override
  public A refuse(Q request, short version, Errors error) {
    return refusalOf(items.apply(request).stream().map(item -> new Denied<>(item, error)).toList());
  }

  @Override
  public CompletableFuture<A> serve(
      Caller caller, Q request, Supplier<CompletableFuture<A>> handler) {
    Errors error = checkWhole(caller, request);
    if (error != Errors.NONE) {
      return completedFuture(refuse(request, caller.version(), error));
    }
    Collection<I> listed = items.apply(request);
    List<Denied<I>> denied = takeDenied(listed, item -> check(caller, item));
    if (denied.isEmpty()) {
      return handler.get();
    }
    return listed.isEmpty() && !answersWithoutItems()
        ? completedFuture(refusalOf(denied))
        : caller.amend(handler.get(), answer -> addRefusals(answer, denied));
  }

  private A refusalOf(List<Denied<I>> denied) {
    A answer = newAnswer.get();
    addRefusals(answer, denied);
    return answer;
  }

  /** Removes the items for which the check gives an error, and returns them. */
  public static <I> List<Denied<I>> takeDenied(Collection<I> items, Function<I, Errors> check) {
    List<Denied<I>> denied = new ArrayList<>();
    items.removeIf(
        item -> {
          Errors error = check.apply(item);
          return error != Errors.NONE && denied.add(new Denied<>(item, error));
        });
    return denied;
  }

  /** One result for each denied item. */
  public static <I, R> List<R> resultsOf(List<Denied<I>> denied, BiFunction<I, Errors, R> result) {
    return denied.stream().map(each -> result.apply(each.item(), each.error())).toList();
  }

  /** A new list, since a handler's may be immutable. */
  public static <R> List<R> joined(List<R> served, List<R> refused) {
    return Stream.concat(served.stream(), refused.stream()).toList();
  }
}
