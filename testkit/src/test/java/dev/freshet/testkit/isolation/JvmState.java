package dev.freshet.testkit.isolation;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.logging.LogManager;
import javax.net.ssl.SSLContext;

/** All that a library could leave behind or change in its JVM, as lines to compare. */
final class JvmState {
  private JvmState() {}

  static Set<String> now() throws Exception {
    Set<String> lines = new TreeSet<>();
    addSettings(lines);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      lines.add("thread " + thread.getName() + " " + System.identityHashCode(thread));
    }
    try (var files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      files.forEach(file -> lines.add("temporary " + file));
    }
    addDescriptors(lines);
    return lines;
  }

  private static void addSettings(Set<String> lines) throws Exception {
    lines.add("locale and zone " + Locale.getDefault() + " " + TimeZone.getDefault().getID());
    lines.add("TLS context " + SSLContext.getDefault());
    lines.add("providers " + Arrays.toString(Security.getProviders()));
    lines.add("exception handler " + Thread.getDefaultUncaughtExceptionHandler());
    lines.add("context class loader " + Thread.currentThread().getContextClassLoader());
    lines.add("streams " + System.out + " " + System.err);
    var log = LogManager.getLogManager().getLogger("");
    lines.add("logging " + log.getLevel() + " " + Arrays.toString(log.getHandlers()));
    for (var name : ManagementFactory.getPlatformMBeanServer().queryNames(null, null)) {
      lines.add("MBean " + name);
    }
    var hooks = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
    hooks.setAccessible(true);
    ((Map<?, ?>) hooks.get(null)).keySet().forEach(hook -> lines.add("shutdown hook " + hook));
    System.getProperties().forEach((key, value) -> lines.add("property " + key + "=" + value));
  }

  /** On Linux: open files, sockets and selectors. The JVM keeps jars and random devices open. */
  private static void addDescriptors(Set<String> lines) {
    File[] descriptors = new File("/proc/self/fd").listFiles();
    for (File descriptor : descriptors == null ? new File[0] : descriptors) {
      try {
        String target = Files.readSymbolicLink(descriptor.toPath()).toString();
        if (!target.endsWith(".jar") && !target.endsWith("random")) {
          lines.add("open " + descriptor.getName() + " " + target);
        }
      } catch (IOException closedSince) {
        // Such as the one that listed the folder.
      }
    }
  }
}
