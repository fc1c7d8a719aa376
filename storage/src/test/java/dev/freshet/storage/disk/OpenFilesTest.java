package dev.freshet.storage.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OpenFilesTest {
  private final SimulatedDisk disk = new SimulatedDisk(0);
  private final OpenFiles files = new OpenFiles(disk, 3);
  private final List<SharedFile> all = new ArrayList<>();

  @BeforeEach
  void writeTenFiles() throws IOException {
    for (int i = 0; i < 10; i++) {
      all.add(files.file(Path.of("/file" + i)));
      try (SharedFile.Lease lease = all.get(i).create()) {
        lease.file().write(ByteBuffer.allocate(i), 0);
      }
    }
  }

  @AfterEach
  void retiringClosesThemAll() {
    all.forEach(SharedFile::retire);
    disk.close();
  }

  @Test
  void idleFilesAreClosedAtTheLimitAndOpenedAgainWhenNeeded() throws IOException {
    for (int i = 0; i < all.size(); i++) {
      try (SharedFile.Lease lease = all.get(i).lease()) {
        assertThat(lease.file().size()).isEqualTo(i);
        assertThat(disk.openFileCount()).isEqualTo(3);
      }
    }
  }

  @Test
  void filesThatGoUnusedFromOneSweepToTheNextAreClosed() throws IOException {
    try (SharedFile.Lease held = all.get(7).lease()) {
      files.closeUnused();
      all.get(8).lease().close();

      files.closeUnused();

      assertThat(all).filteredOn(SharedFile::isOpen).containsExactly(all.get(7), all.get(8));
      assertThat(held.file().size()).isEqualTo(7);
    }
    files.closeUnused();
    assertThat(disk.openFileCount()).isZero();
  }

  @Test
  void leasesPassTheLimitUntilTheyEnd() throws IOException {
    List<SharedFile.Lease> leases = new ArrayList<>();
    for (SharedFile file : all) {
      leases.add(file.lease());
    }
    assertThat(files.isSaturated()).isTrue();
    assertThat(disk.openFileCount()).isEqualTo(10);

    leases.forEach(SharedFile.Lease::close);

    assertThat(files.isSaturated()).isFalse();
    assertThat(disk.openFileCount()).isEqualTo(3);
  }

  @Test
  void aDeletedFileLastsUntilItsLastLeaseEnds() throws IOException {
    SharedFile file = all.get(5);
    try (SharedFile.Lease lease = file.lease()) {
      file.delete();
      assertThat(lease.file().size()).isEqualTo(5);
    }

    assertThat(file.isOpen()).isFalse();
    assertThatThrownBy(file::lease).isInstanceOf(RetiredFileException.class);
  }

  @Test
  void noFileIsClosedUnderAnotherThread() throws Exception {
    Callable<Void> reading =
        () -> {
          for (int i = 0; i < 5000; i++) {
            try (SharedFile.Lease lease = all.get(i % 10).lease()) {
              assertThat(lease.file().size()).isEqualTo(i % 10);
            }
          }
          return null;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      for (var reader : threads.invokeAll(Collections.nCopies(4, reading))) {
        reader.get();
      }
    } finally {
      threads.shutdown();
    }
  }
}
