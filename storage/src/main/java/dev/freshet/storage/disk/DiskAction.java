package dev.freshet.storage.disk;

import java.io.IOException;

/** A step that can fail on the disk. */
@FunctionalInterface
public interface DiskAction {
  void run() throws IOException;
}
