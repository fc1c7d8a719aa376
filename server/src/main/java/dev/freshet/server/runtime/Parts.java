package dev.freshet.server.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node has started, to be stopped in reverse order. */
public final class Parts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Parts.class);

  /** Latest first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final List<AutoCloseable> lastWrites = new ArrayList<>();

  /** Takes over a part; if it is already owned, it moves to the front of the order of stopping. */
  public <T extends AutoCloseable> T own(T part) {
    parts.remove(part);
    parts.push(part);
    return part;
  }

  /** Takes over a step that frees nothing, and only leaves the data as after a clean stop. */
  public void ownLastWrite(AutoCloseable step) {
    lastWrites.add(own(step));
  }

  public void skipLastWrites() {
    parts.removeAll(lastWrites);
  }

  @Override
  public void close() {
    for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("A part of the broker did not stop cleanly", e);
      }
    }
  }
}
