package dev.freshet.server.quorum;

import java.io.IOException;

/** A voter's store has lost something that it once had synced. */
final class DamageException extends IOException {
  DamageException(String what) {
    super(what);
  }
}
