package dev.freshet.server.cli;

import java.lang.reflect.Proxy;
import java.util.List;

/**
 * Takes over the signals that would end the JVM. Left to itself it exits with 143 or 130 however
 * cleanly the broker stopped, and supervisors read that as a failure.
 */
final class StopSignals {
  private StopSignals() {}

  /** Goes through reflection because javac's warning about {@code sun.misc} cannot be silenced. */
  static void handle(Runnable onSignal) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object handler =
          Proxy.newProxyInstance(
              StopSignals.class.getClassLoader(),
              new Class<?>[] {handlerType},
              (proxy, method, arguments) -> {
                onSignal.run();
                return null;
              });
      for (String name : List.of("TERM", "INT", "HUP")) {
        signal
            .getMethod("handle", signal, handlerType)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This JVM does not let Freshet handle signals", e);
    }
  }
}
