package dev.freshet.storage.disk;

import java.io.IOException;
import java.nio.file.Path;

/** A write was refused to keep the reserve of free space. Nothing was written. */
public final class DiskFullException extends IOException {
  DiskFullException(Path folder, long usableBytes) {
    super(
        "The disk of "
            + folder
            + " is nearly full, with "
            + usableBytes
            + " bytes free. Make room, or lower freshet.disk.reserve.bytes");
  }
}
