package dev.freshet.storage.disk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.disk.Operation.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * A file system in memory that keeps no promise beyond those of {@link Disk}, and fails as a seed
 * and a test tell it to. After a power cut or a kill every call fails, until the test has closed
 * what used the disk and calls {@link #restart}. The monitor guards all state.
 */
public final class SimulatedDisk implements Disk, AutoCloseable {
  private final Random random;
  private final LongSupplier clockMs;
  private final SimulatedDirectory root = new SimulatedDirectory();
  private final Set<SimulatedFile> handles = new LinkedHashSet<>();
  private final Set<Path> locks = new HashSet<>();

  private volatile Consumer<Operation> observer = operation -> {};
  private Predicate<Operation> stalls = operation -> false;
  private Predicate<Operation> ignoredSyncs = operation -> false;
  private long capacityBytes = Long.MAX_VALUE;
  private Fault planned;
  private int operationsBeforeFault;
  private int faultCount;
  private int stalledCount;
  private boolean down;

  private int refusalsLeft;

  public SimulatedDisk(long seed) {
    this(seed, () -> 0);
  }

  /** With a clock for the times at which files are written. */
  public SimulatedDisk(long seed, LongSupplier clockMs) {
    random = new Random(seed);
    this.clockMs = clockMs;
  }

  /** Plans one fault, which lets pass a number of the operations that it could strike. */
  public synchronized void plan(Fault fault, int operationsBefore) {
    planned = fault;
    operationsBeforeFault = operationsBefore;
  }

  /** Drops the planned fault and the limit of capacity. */
  public synchronized void mend() {
    planned = null;
    capacityBytes = Long.MAX_VALUE;
  }

  public synchronized void cutPower() {
    kill();
    root.losePower(random);
  }

  public synchronized void kill() {
    down = true;
    planned = null;
    release();
  }

  public synchronized boolean isDown() {
    return down;
  }

  /** Takes calls again. Fails the test if the last process left a file open or locked. */
  public synchronized void restart() {
    close();
    down = false;
  }

  /** How many calls were made to fail, by a fault or for lack of space. */
  public synchronized int faultCount() {
    return faultCount;
  }

  /** Sets the capacity so that this much is free, as another program that fills the disk would. */
  public synchronized void leaveFree(long freeBytes) {
    capacityBytes = root.usedBytes() + freeBytes;
  }

  /** Makes matching operations wait, before they have any effect, until {@link #release}. */
  public synchronized void stall(Predicate<Operation> which) {
    stalls = which;
    notifyAll();
  }

  public void release() {
    stall(operation -> false);
  }

  /** How many threads wait in a stall. */
  public synchronized int stalledCount() {
    return stalledCount;
  }

  /** Lets matching syncs do nothing, as if the code lacked them. */
  public synchronized void ignoreSyncs(Predicate<Operation> which) {
    ignoredSyncs = which;
  }

  /** Calls back before each operation, on the caller's thread, which may use the disk meanwhile. */
  public void observe(Consumer<Operation> newObserver) {
    observer = newObserver;
  }

  /** The next directory syncs cannot open their directory, and so change nothing. */
  public synchronized void refuseDirectorySyncs(int count) {
    refusalsLeft = count;
  }

  public synchronized int refusalsLeft() {
    return refusalsLeft;
  }

  public synchronized int openFileCount() {
    return handles.size();
  }

  /** Fails the test if a file is still open or locked. */
  @Override
  public synchronized void close() {
    assertThat(handles.stream().map(SimulatedFile::path).toList()).as("open files").isEmpty();
    assertThat(locks).as("locked files").isEmpty();
  }

  @Override
  public DiskFile open(Path file) throws IOException {
    return perform(
        new Operation(Kind.OPEN, file, 0), () -> handle(file, find(file, SimulatedContent.class)));
  }

  @Override
  public DiskFile create(Path file) throws IOException {
    return perform(
        new Operation(Kind.CREATE, file, 0),
        () -> {
          SimulatedContent content = findOrCreate(file);
          content.truncate(0);
          content.modifiedMs = clockMs.getAsLong();
          return handle(file, content);
        });
  }

  private SimulatedContent findOrCreate(Path file) throws IOException {
    if (!exists(file)) {
      add(file, new SimulatedContent());
    }
    return find(file, SimulatedContent.class);
  }

  @Override
  public synchronized boolean exists(Path path) {
    return lookUp(path) != null;
  }

  @Override
  public synchronized boolean isWritableDirectory(Path path) {
    return lookUp(path) instanceof SimulatedDirectory;
  }

  @Override
  public synchronized long modifiedMs(Path file) throws IOException {
    return find(file, SimulatedContent.class).modifiedMs;
  }

  @Override
  public synchronized List<String> list(Path directory) throws IOException {
    List<String> names = find(directory, SimulatedDirectory.class).names();
    Collections.shuffle(names, random);
    return names;
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    change(Kind.CREATE, directory, () -> add(directory, new SimulatedDirectory()));
  }

  private void add(Path path, SimulatedNode node) throws IOException {
    if (exists(path)) {
      throw new FileAlreadyExistsException(path.toString());
    }
    if (freeBytes() == 0) {
      throw failure("No space left on device");
    }
    parentOf(path).name(node, path.getFileName().toString());
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    assertThat(to.getParent()).as("renames stay in one directory").isEqualTo(from.getParent());
    change(
        Kind.RENAME,
        from,
        () -> {
          requireNoChildren(to);
          parentOf(to).name(find(from, SimulatedNode.class), to.getFileName().toString());
        });
  }

  @Override
  public void delete(Path path) throws IOException {
    change(
        Kind.DELETE,
        path,
        () -> {
          if (exists(path)) {
            requireNoChildren(path);
            parentOf(path).remove(lookUp(path));
          }
        });
  }

  private void requireNoChildren(Path path) throws DirectoryNotEmptyException {
    if (lookUp(path) instanceof SimulatedDirectory directory && !directory.names().isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    }
  }

  @Override
  public void syncDirectory(Path directory) throws IOException {
    Operation operation = new Operation(Kind.SYNC_DIRECTORY, directory, 0);
    announce(operation);
    synchronized (this) {
      if (refusalsLeft > 0) {
        refusalsLeft--;
        throw new FileSystemException(directory.toString(), null, "Too many open files");
      }
      syncNode(operation, find(directory, SimulatedDirectory.class));
    }
  }

  synchronized void syncNode(Operation operation, SimulatedNode node) throws IOException {
    Fault fault = admit(operation);
    if (fault == Fault.FAILED_SYNC) {
      node.failSync(random);
    }
    strike(fault);
    if (!ignoredSyncs.test(operation)) {
      node.sync();
    }
  }

  @Override
  public synchronized long usableBytes(Path directory) {
    return freeBytes();
  }

  @Override
  public synchronized long totalBytes(Path directory) {
    return capacityBytes;
  }

  private long freeBytes() {
    return capacityBytes == Long.MAX_VALUE
        ? capacityBytes
        : Math.max(0, capacityBytes - root.usedBytes());
  }

  @Override
  public synchronized Optional<Closeable> tryLock(Path file) throws IOException {
    findOrCreate(file);
    return locks.add(file) ? Optional.of(() -> unlock(file)) : Optional.empty();
  }

  private synchronized void unlock(Path file) {
    locks.remove(file);
  }

  private interface Effect<T> {
    T apply() throws IOException;
  }

  private void change(Kind kind, Path path, DiskAction action) throws IOException {
    run(new Operation(kind, path, 0), action);
  }

  void run(Operation operation, DiskAction action) throws IOException {
    perform(
        operation,
        () -> {
          action.run();
          return null;
        });
  }

  private <T> T perform(Operation operation, Effect<T> effect) throws IOException {
    announce(operation);
    synchronized (this) {
      strike(admit(operation));
      return effect.apply();
    }
  }

  /** Waits out a stall, and returns the fault that is due, if any. */
  private synchronized Fault admit(Operation operation) throws IOException {
    stalledCount++;
    try {
      while (stalls.test(operation)) {
        wait();
      }
    } catch (InterruptedException e) {
      throw new AssertionError("An interrupt would close a real file", e);
    } finally {
      stalledCount--;
    }
    requireUp();
    boolean due = planned != null && planned.canStrike(operation) && operationsBeforeFault-- == 0;
    return due ? planned : null;
  }

  private void strike(Fault fault) throws IOException {
    if (fault != null) {
      planned = null;
      if (fault == Fault.POWER_CUT) {
        cutPower();
      } else if (fault == Fault.KILL) {
        kill();
      }
      throw failure("Simulated " + fault);
    }
  }

  private void requireUp() throws IOException {
    if (down) {
      throw failure("The simulated process has ended");
    }
  }

  private IOException failure(String message) {
    faultCount++;
    return new IOException(message);
  }

  private SimulatedDirectory parentOf(Path path) throws IOException {
    return find(path.getParent(), SimulatedDirectory.class);
  }

  private <T> T find(Path path, Class<T> type) throws IOException {
    requireUp();
    SimulatedNode node = lookUp(path);
    if (!type.isInstance(node)) {
      throw new NoSuchFileException(path.toString());
    }
    return type.cast(node);
  }

  private SimulatedNode lookUp(Path path) {
    SimulatedNode node = root;
    for (Path name : path) {
      node = node instanceof SimulatedDirectory directory ? directory.get(name.toString()) : null;
    }
    return node;
  }

  /** Opens a handle on content; the caller holds the monitor. */
  private DiskFile handle(Path path, SimulatedContent content) {
    SimulatedFile file = new SimulatedFile(this, path, content);
    handles.add(file);
    return file;
  }

  void announce(Operation operation) {
    observer.accept(operation);
  }

  synchronized void write(
      Operation operation, SimulatedContent content, ByteBuffer from, int position)
      throws IOException {
    Fault fault = admit(operation);
    int wanted = fault == null ? from.remaining() : random.nextInt(Math.max(1, from.remaining()));
    long room = Math.min(freeBytes(), Integer.MAX_VALUE) + content.size() - position;
    content.write(from, (int) Math.max(0, Math.min(wanted, room)), position);
    content.modifiedMs = clockMs.getAsLong();
    strike(fault);
    if (from.hasRemaining()) {
      throw failure("No space left on device");
    }
  }

  synchronized boolean isOpen(SimulatedFile file) {
    return handles.contains(file);
  }

  synchronized void closed(SimulatedFile file) {
    handles.remove(file);
  }
}
