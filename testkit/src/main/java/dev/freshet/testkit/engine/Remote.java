package dev.freshet.testkit.engine;

import dev.freshet.server.controls.ControlException;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.controls.Waits;
import dev.freshet.server.security.acl.Access;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls the server's controls on {@link OwnThreads}, and fails with the JDK's exceptions. */
final class Remote {
  private final Fleet fleet;
  private final Controls controls;

  Remote(Fleet fleet) {
    this.fleet = fleet;
    controls = fleet.controls();
  }

  <T> T get(Function<Controls, T> question) {
    return call(wanted -> question.apply(controls));
  }

  void run(Consumer<Controls> action) {
    call(
        wanted -> {
          action.accept(controls);
          return true;
        });
  }

  /** An interrupt, or closing the broker, ends the wait as a timeout does. */
  <T> T await(Function<Waits, T> wait) {
    return call(
        wanted ->
            wait.apply(
                controls.awaitFor(Access.ALL, () -> wanted.getAsBoolean() && !fleet.isClosed())));
  }

  private <T extends @Nullable Object> T call(Function<BooleanSupplier, T> work) {
    fleet.requireOpen();
    return OwnThreads.call(
        wanted -> {
          try {
            return work.apply(wanted);
          } catch (ControlException e) {
            throw switch (e.reason()) {
              case INVALID, NOT_FOUND -> new IllegalArgumentException(e.getMessage());
              case ELSEWHERE, UNAVAILABLE ->
                  new IllegalStateException(e.getMessage(), e.getCause());
              case TIMED_OUT -> throw new AssertionError(e.getMessage());
            };
          }
        });
  }
}
