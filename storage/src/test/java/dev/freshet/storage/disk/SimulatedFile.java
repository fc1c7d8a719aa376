package dev.freshet.storage.disk;

import dev.freshet.storage.disk.Operation.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** An open file of a {@link SimulatedDisk}. Using it after it is closed fails the test. */
final class SimulatedFile implements DiskFile {
  private final SimulatedDisk disk;
  private final Path path;
  private final SimulatedContent content;

  SimulatedFile(SimulatedDisk disk, Path path, SimulatedContent content) {
    this.disk = disk;
    this.path = path;
    this.content = content;
  }

  Path path() {
    return path;
  }

  @Override
  public long size() throws IOException {
    AtomicLong size = new AtomicLong();
    disk.run(operation(Kind.READ, 0), () -> size.set(content.size()));
    return size.get();
  }

  @Override
  public void read(ByteBuffer into, long position) throws IOException {
    disk.run(
        operation(Kind.READ, into.remaining()),
        () -> content.read(into, Math.toIntExact(position)));
  }

  @Override
  public void write(ByteBuffer from, long position) throws IOException {
    Operation operation = operation(Kind.WRITE, from.remaining());
    disk.announce(operation);
    disk.write(operation, content, from, Math.toIntExact(position));
  }

  @Override
  public void truncate(long size) throws IOException {
    disk.run(operation(Kind.TRUNCATE, 0), () -> content.truncate(size));
  }

  @Override
  public void sync() throws IOException {
    Operation operation = operation(Kind.SYNC, 0);
    disk.announce(operation);
    disk.syncNode(operation, content);
  }

  @Override
  public void prefetch(long position, int sizeBytes) throws IOException {
    disk.run(operation(Kind.READ, sizeBytes), () -> {});
  }

  @Override
  public Optional<FileChannel> channel() {
    return Optional.empty();
  }

  @Override
  public void close() {
    disk.closed(this);
  }

  private Operation operation(Kind kind, int sizeBytes) {
    if (!disk.isOpen(this)) {
      throw new AssertionError(kind + " of " + path + " after it was closed");
    }
    return new Operation(kind, path, sizeBytes);
  }
}
