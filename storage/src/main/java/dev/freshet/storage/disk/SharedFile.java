package dev.freshet.storage.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that is open while someone holds a lease on it, and for as long afterwards as {@link
 * OpenFiles} has room. A lease outlives the file's deletion. Leasing an open file takes no lock;
 * opening, closing and renaming take {@code lock}.
 */
public final class SharedFile {
  private static final Logger LOG = LoggerFactory.getLogger(SharedFile.class);
  private static final int CLOSED = -1;

  private final OpenFiles owner;
  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicInteger leases = new AtomicInteger(CLOSED);
  private volatile Path path;
  private volatile boolean retired;
  private @Nullable DiskFile handle;

  /** A hint for eviction, which tolerates races. */
  private boolean used;

  SharedFile(OpenFiles owner, Path path) {
    this.owner = owner;
    this.path = path;
  }

  public Path path() {
    return path;
  }

  public boolean isOpen() {
    return leases.get() != CLOSED;
  }

  /** Leases the file if that needs no I/O. */
  public @Nullable Lease leaseIfOpen() {
    for (int held = leases.get(); held != CLOSED; held = leases.get()) {
      if (leases.compareAndSet(held, held + 1)) {
        used = true;
        return new Lease(requireNonNull(handle));
      }
    }
    return null;
  }

  /** Leases the file, opening it if need be. */
  public Lease lease() throws IOException {
    Lease lease = leaseIfOpen();
    return lease != null ? lease : open(false);
  }

  /** Makes the file, empty, and leases it. It must not be open. */
  public Lease create() throws IOException {
    return open(true);
  }

  /** Makes the file, empty, and leaves it closed. */
  public void touch() throws IOException {
    owner.disk().create(path).close();
  }

  public boolean exists() {
    return owner.disk().exists(path);
  }

  private Lease open(boolean create) throws IOException {
    Lease lease;
    lock.lock();
    try {
      lease = leaseIfOpen();
      if (lease != null) {
        return lease;
      }
      if (retired) {
        throw new RetiredFileException(path);
      }
      handle = create ? owner.disk().create(path) : owner.disk().open(path);
      lease = new Lease(handle);
      used = true;
      leases.set(1);
      owner.opened(this);
    } finally {
      lock.unlock();
    }
    owner.trim();
    return lease;
  }

  public void renameTo(Path target) throws IOException {
    lock.lock();
    try {
      owner.disk().rename(path, target);
      path = target;
    } finally {
      lock.unlock();
    }
  }

  /** Replaces the content atomically and durably. Nobody may hold a lease. */
  public void replace(ByteBuffer content) throws IOException {
    lock.lock();
    try {
      if (retired) {
        throw new RetiredFileException(path);
      }
      closeIfIdle();
      owner.disk().replace(path, content);
    } finally {
      lock.unlock();
    }
  }

  /** Changes the name of a file that does not exist. */
  public void pointTo(Path target) {
    path = target;
  }

  /** Keeps the file from being opened again, so that its name is free to be deleted or reused. */
  public void retire() {
    lock.lock();
    try {
      retired = true;
    } finally {
      lock.unlock();
    }
    closeIfIdle();
  }

  public void delete() throws IOException {
    retire();
    owner.disk().delete(path);
  }

  boolean takeUsedMark() {
    boolean was = used;
    used = false;
    return was;
  }

  void closeIfIdle() {
    if (leases.get() != 0) {
      return;
    }
    lock.lock();
    try {
      if (leases.compareAndSet(0, CLOSED)) {
        DiskFile closing = requireNonNull(handle);
        handle = null;
        owner.closed(this);
        closing.close();
      }
    } catch (IOException e) {
      LOG.warn("Cannot close {}: {}", path, e.toString());
    } finally {
      lock.unlock();
    }
  }

  /** Keeps the file open until it is closed, which must happen exactly once. */
  public final class Lease implements AutoCloseable {
    private final DiskFile file;

    private Lease(DiskFile file) {
      this.file = file;
    }

    public DiskFile file() {
      return file;
    }

    @Override
    public void close() {
      if (leases.decrementAndGet() == 0 && retired) {
        closeIfIdle();
      }
    }
  }
}
