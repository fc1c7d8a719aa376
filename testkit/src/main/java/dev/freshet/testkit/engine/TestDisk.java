package dev.freshet.testkit.engine;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The local disk for one run of a node. It can skip syncs, and be cut off as by a crash. */
final class TestDisk implements Disk {
  private final Disk real = new LocalDisk();
  private final boolean syncs;
  private volatile boolean crashed;

  TestDisk(boolean syncs) {
    this.syncs = syncs;
  }

  /** Refuses every change from now on. */
  void crash() {
    crashed = true;
  }

  boolean hasCrashed() {
    return crashed;
  }

  private void requireAlive() throws IOException {
    if (crashed) {
      throw new IOException("The test has crashed this node");
    }
  }

  @Override
  public DiskFile open(Path file) throws IOException {
    return new TestFile(real.open(file));
  }

  @Override
  public DiskFile create(Path file) throws IOException {
    requireAlive();
    return new TestFile(real.create(file));
  }

  @Override
  public boolean exists(Path path) {
    return real.exists(path);
  }

  @Override
  public boolean isWritableDirectory(Path path) {
    return real.isWritableDirectory(path);
  }

  @Override
  public long modifiedMs(Path file) throws IOException {
    return real.modifiedMs(file);
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    return real.list(directory);
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    requireAlive();
    real.createDirectory(directory);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    requireAlive();
    real.rename(from, to);
  }

  @Override
  public void delete(Path path) throws IOException {
    requireAlive();
    real.delete(path);
  }

  @Override
  public void syncDirectory(Path directory) throws IOException {
    if (syncs) {
      real.syncDirectory(directory);
    }
  }

  @Override
  public long usableBytes(Path directory) throws IOException {
    return real.usableBytes(directory);
  }

  @Override
  public long totalBytes(Path directory) throws IOException {
    return real.totalBytes(directory);
  }

  @Override
  public Optional<Closeable> tryLock(Path file) throws IOException {
    return real.tryLock(file);
  }

  private final class TestFile implements DiskFile {
    private final DiskFile file;

    TestFile(DiskFile file) {
      this.file = file;
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public void read(ByteBuffer into, long position) throws IOException {
      file.read(into, position);
    }

    @Override
    public void write(ByteBuffer from, long position) throws IOException {
      requireAlive();
      file.write(from, position);
    }

    @Override
    public void truncate(long size) throws IOException {
      // Undoing a write that was refused changes nothing, and must not look like a broken disk.
      if (size < file.size()) {
        requireAlive();
        file.truncate(size);
      }
    }

    @Override
    public void sync() throws IOException {
      if (syncs) {
        file.sync();
      }
    }

    @Override
    public void prefetch(long position, int sizeBytes) throws IOException {
      file.prefetch(position, sizeBytes);
    }

    @Override
    public Optional<FileChannel> channel() {
      return file.channel();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
