package dev.freshet.storage.log;

import java.io.IOException;

/** The log was closed, or taken out of service after a fault that was logged then. */
public final class LogOfflineException extends IOException {
  LogOfflineException(LogId id, String reason) {
    super(id.name() + " is offline: " + reason);
  }
}
