package dev.freshet.testkit.engine;

import dev.freshet.server.controls.ActiveFault;
import dev.freshet.server.controls.Fault;
import dev.freshet.testkit.Requests;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;

/** A choice of requests, as the steps that narrow a fault to them. */
record ChosenRequests(Remote remote, Function<Fault, Fault> narrowing) implements Requests {
  @Override
  public Requests topic(String name) {
    return narrowed(fault -> fault.topic(name));
  }

  @Override
  public Requests partition(int index) {
    return narrowed(fault -> fault.partition(index));
  }

  @Override
  public Requests clientId(String id) {
    return narrowed(fault -> fault.clientId(id));
  }

  @Override
  public Requests node(int id) {
    return narrowed(fault -> fault.node(id));
  }

  @Override
  public Requests times(int count) {
    return narrowed(fault -> fault.times(count));
  }

  @Override
  public Injected failWith(String error) {
    return inject(() -> Fault.error(error));
  }

  @Override
  public Injected delay(Duration delay) {
    return inject(() -> Fault.delay(delay));
  }

  @Override
  public Injected disconnect() {
    return inject(Fault::disconnect);
  }

  @Override
  public Injected loseAnswer() {
    return inject(Fault::loseAnswer);
  }

  private Requests narrowed(Function<Fault, Fault> step) {
    return new ChosenRequests(remote, narrowing.andThen(step));
  }

  private Injected inject(Supplier<Fault> effect) {
    return new Injected(
        remote, remote.get(controls -> controls.inject(narrowing.apply(effect.get()))));
  }

  record Injected(Remote remote, ActiveFault active) implements dev.freshet.testkit.Fault {
    @Override
    public long hits() {
      return active.hits();
    }

    @Override
    public void awaitHits(long count, Duration timeout) {
      remote.await(
          waits -> {
            waits.hits(active, count, timeout);
            return active;
          });
    }

    @Override
    public void close() {
      active.remove();
    }
  }
}
