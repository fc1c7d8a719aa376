package dev.freshet.storage.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Optional;

/** An open file. Every call names its position, so threads can share one. */
public interface DiskFile extends Closeable {
  long size() throws IOException;

  /** Fills what remains of the buffer; throws {@code EOFException} if the file ends first. */
  void read(ByteBuffer into, long position) throws IOException;

  /** Writes all that remains of the buffer. After a failure any part of it may be in the file. */
  void write(ByteBuffer from, long position) throws IOException;

  void truncate(long size) throws IOException;

  /** Makes the content and size durable. */
  void sync() throws IOException;

  /** Brings a range into the page cache, so that sending it will not wait for the device. */
  void prefetch(long position, int sizeBytes) throws IOException;

  /** The operating system's handle, which sendfile needs; empty if this is not a real file. */
  Optional<FileChannel> channel();
}
