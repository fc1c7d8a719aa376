package dev.freshet.server.runtime;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * Shares out the files that the process may open, so that connections cannot take what the logs
 * need. The process's limit is slow to find, so it is asked for only by whoever passes {@link
 * #SAFE}.
 */
public final class FileLimit {
  /** A number of log files, and of connections, that any process can afford. */
  public static final int SAFE = 64;

  private static final int MOST_LOG_FILES = 32_768;

  /** For jars, event loops, and the files that threads open for a moment. */
  private static final int SPARE = 128;

  private final int configuredLogFiles;
  private volatile int processLimit;

  /** With 0, the logs get half of the process's limit. */
  public FileLimit(int configuredLogFiles) {
    this.configuredLogFiles = configuredLogFiles;
  }

  public int logFiles() {
    return configuredLogFiles > 0
        ? configuredLogFiles
        : Math.min(MOST_LOG_FILES, processLimit() / 2);
  }

  public int connections() {
    return Math.max(SAFE, processLimit() - Math.min(logFiles(), processLimit() / 2) - SPARE);
  }

  private int processLimit() {
    if (processLimit == 0) {
      processLimit =
          ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
              ? (int) Math.min(Integer.MAX_VALUE, unix.getMaxFileDescriptorCount())
              : Integer.MAX_VALUE;
    }
    return processLimit;
  }
}
