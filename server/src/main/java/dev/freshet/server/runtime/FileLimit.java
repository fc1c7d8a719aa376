package dev.freshet.server.runtime;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** How many files the logs may keep open. */
public final class FileLimit {
  /**
   * A number that any process can afford, to be used until {@link #shareOfProcessLimit} is known.
   */
  public static final int SAFE = 64;

  private static final int MOST = 32_768;

  private FileLimit() {}

  /** Half of what the process may open, which leaves the rest to connections. Slow to find. */
  public static int shareOfProcessLimit() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
        ? (int) Math.min(MOST, unix.getMaxFileDescriptorCount() / 2)
        : MOST;
  }
}
