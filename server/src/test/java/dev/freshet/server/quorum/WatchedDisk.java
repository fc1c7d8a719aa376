package dev.freshet.server.quorum;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;

/** The real disk, which Ratis needs, with a hook before each operation on a path. */
public final class WatchedDisk {
  /** It may delay the operation, or fail it. */
  public interface Hook {
    void before(String operation, Path path) throws IOException;
  }

  private WatchedDisk() {}

  public static Disk with(Hook hook) {
    Disk real = new LocalDisk();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          hook.before(method.getName(), (Path) arguments[0]);
          try {
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (Disk)
        Proxy.newProxyInstance(Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, handler);
  }
}
