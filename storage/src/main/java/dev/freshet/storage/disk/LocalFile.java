package dev.freshet.storage.disk;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** A real file. An interrupt would close it for all its users, so no broker thread gets one. */
final class LocalFile implements DiskFile {
  /** The JDK copies heap buffers through a direct one of equal size, which each thread keeps. */
  private static final int MAX_HEAP_TRANSFER_BYTES = 128 * 1024;

  /** Linux reads ahead at least this much by default, so cached stretches are seldom shorter. */
  private static final int SAMPLE_SPACING_BYTES = 128 * 1024;

  /** Several times what a read from the page cache takes, and less than a disk needs. */
  private static final long CACHED_READ_NANOS = 15_000;

  private final FileChannel channel;

  LocalFile(FileChannel channel) {
    this.channel = channel;
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public void read(ByteBuffer into, long position) throws IOException {
    for (long at = position; into.hasRemaining(); ) {
      int count = channel.read(nextTransfer(into), at);
      if (count < 0) {
        throw new EOFException("The file ends at position " + at);
      }
      into.position(into.position() + count);
      at += count;
    }
  }

  @Override
  public void write(ByteBuffer from, long position) throws IOException {
    for (long at = position; from.hasRemaining(); ) {
      int count = channel.write(nextTransfer(from), at);
      from.position(from.position() + count);
      at += count;
    }
  }

  private static ByteBuffer nextTransfer(ByteBuffer buffer) {
    int most = buffer.isDirect() ? Integer.MAX_VALUE : MAX_HEAP_TRANSFER_BYTES;
    return buffer.slice(buffer.position(), Math.min(most, buffer.remaining()));
  }

  @Override
  public void truncate(long size) throws IOException {
    channel.truncate(size);
  }

  @Override
  public void sync() throws IOException {
    channel.force(false);
  }

  @Override
  public void prefetch(long position, int sizeBytes) throws IOException {
    if (seemsCached(position, sizeBytes)) {
      return;
    }
    // A transfer to the null device waits for the pages and copies none of them.
    Path nullDevice = ProcessBuilder.Redirect.DISCARD.file().toPath();
    try (FileChannel sink = FileChannel.open(nullDevice, StandardOpenOption.WRITE)) {
      long done = 0;
      long count;
      do {
        count = channel.transferTo(position + done, sizeBytes - done, sink);
        done += count;
      } while (count > 0 && done < sizeBytes);
    }
  }

  /**
   * Java cannot ask the kernel what it has cached, and going over every page costs a third as much
   * as sending it. So this times a few one-byte reads. A false alarm costs only that pass.
   */
  private boolean seemsCached(long position, int sizeBytes) throws IOException {
    ByteBuffer sample = ByteBuffer.allocate(1);
    for (long passed = 0; passed < sizeBytes; ) {
      passed = Math.min(passed + SAMPLE_SPACING_BYTES, sizeBytes);
      long startNanos = System.nanoTime();
      channel.read(sample.clear(), position + passed - 1);
      if (System.nanoTime() - startNanos > CACHED_READ_NANOS) {
        return false;
      }
    }
    return true;
  }

  @Override
  public Optional<FileChannel> channel() {
    return Optional.of(channel);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
