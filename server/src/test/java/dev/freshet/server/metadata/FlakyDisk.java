package dev.freshet.server.metadata;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The real disk, except that one chosen change fails. A failing write leaves half its bytes. */
final class FlakyDisk implements Disk {
  private final Disk real = new LocalDisk();
  private final List<String> changes = new ArrayList<>();
  private Predicate<String> fails = change -> false;
  private int openFiles;

  /** Fails the next change of a kind, such as "write". */
  void failNext(String kind) {
    fails = kind::equals;
  }

  /** Lets some changes through, and fails the one after them. */
  void failAfter(int count) {
    int failing = changes.size() + count;
    fails = change -> changes.size() == failing;
  }

  /** The kind of every change so far, with a "!" on one that failed. */
  List<String> changes() {
    return changes;
  }

  int openFiles() {
    return openFiles;
  }

  private void change(String kind) throws IOException {
    boolean failing = fails.test(kind);
    changes.add(failing ? kind + "!" : kind);
    if (failing) {
      fails = change -> false;
      throw new IOException("planted failure of " + kind);
    }
  }

  @Override
  public DiskFile open(Path file) throws IOException {
    return new FlakyFile(real.open(file));
  }

  @Override
  public DiskFile create(Path file) throws IOException {
    change("create");
    return new FlakyFile(real.create(file));
  }

  @Override
  public boolean exists(Path path) {
    return real.exists(path);
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    return real.list(directory);
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    change("createDirectory");
    real.createDirectory(directory);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    change("rename");
    real.rename(from, to);
  }

  @Override
  public void delete(Path path) throws IOException {
    change("delete");
    real.delete(path);
  }

  @Override
  public void syncDirectory(Path directory) throws IOException {
    change("syncDirectory");
  }

  @Override
  public long usableBytes(Path directory) throws IOException {
    return real.usableBytes(directory);
  }

  @Override
  public long totalBytes(Path path) throws IOException {
    return real.totalBytes(path);
  }

  @Override
  public boolean isWritableDirectory(Path path) {
    return real.isWritableDirectory(path);
  }

  @Override
  public long modifiedMs(Path path) throws IOException {
    return real.modifiedMs(path);
  }

  @Override
  public Optional<Closeable> tryLock(Path file) throws IOException {
    return real.tryLock(file);
  }

  private final class FlakyFile implements DiskFile {
    private final DiskFile file;

    FlakyFile(DiskFile file) {
      this.file = file;
      openFiles++;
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
      file.write(from.slice(from.position(), from.remaining() / 2), position);
      change("write");
      file.write(from, position);
    }

    @Override
    public void truncate(long size) throws IOException {
      change("truncate");
      file.truncate(size);
    }

    @Override
    public void sync() throws IOException {
      change("sync");
    }

    @Override
    public void prefetch(long position, int sizeBytes) {}

    @Override
    public Optional<FileChannel> channel() {
      return Optional.empty();
    }

    @Override
    public void close() throws IOException {
      openFiles--;
      file.close();
    }
  }
}
