package dev.freshet.storage.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On the real file system, whose locks matter here. */
class FolderClaimTest {
  private final Disk disk = new LocalDisk();
  @TempDir Path parent;

  @Test
  void takingCreatesNothingAndFormattingLasts() throws Exception {
    Path folder = parent.resolve("deep/data");
    try (FolderClaim claim = FolderClaim.take(disk, List.of(folder))) {
      assertThat(claim.clusterId()).isEmpty();
      assertThat(parent).isEmptyDirectory();
      claim.format("cluster", 7, unlabelled -> "directory");
    }

    try (FolderClaim claim = FolderClaim.take(disk, List.of(folder))) {
      assertThat(claim.identities())
          .containsEntry(folder, new FolderIdentity("cluster", 7, "directory"));
      assertThatThrownBy(() -> claim.requireNode(8)).hasMessageContaining("Set node.id=7");
    }
  }

  @Test
  void aFolderInUseIsRefused() throws Exception {
    Path folder = formatted("data", "cluster", "one");
    try (FolderClaim holder = FolderClaim.take(disk, List.of(folder))) {
      assertRefused("is locked by another broker", folder);
    }
  }

  @Test
  void foldersOfTwoClustersOrCopiesOfOneAreRefusedAndLeftUnlocked() throws Exception {
    Path folder = formatted("data", "cluster", "one");

    assertRefused("different clusters", folder, formatted("foreign", "other", "two"));
    assertRefused("copies of one folder", folder, formatted("copy", "cluster", "one"));
  }

  @Test
  void aFolderOfKafkaOrOfANewerFormatIsRefusedUntouched() throws IOException {
    Path label = parent.resolve("meta.properties");

    Files.writeString(label, "version=1\ncluster.id=c\nnode.id=1\n");
    assertRefused("written by Apache Kafka", parent);
    Files.writeString(
        label, "version=1\nfreshet.format.version=" + (FolderIdentity.FORMAT_VERSION + 1));
    assertRefused("Upgrade Freshet", parent);
    Files.writeString(label, "freshet.format.version=1\nnode.id=x");
    assertRefused("is damaged", parent);

    assertThat(disk.list(parent)).containsExactly("meta.properties");
  }

  @Test
  void logsWithoutALabelAreRefused() throws IOException {
    Files.createFile(SegmentFile.LOG.in(Files.createDirectory(parent.resolve("events-0")), 0));

    assertRefused("holds logs but no meta.properties", parent);
  }

  @Test
  void aFileInPlaceOfAFolderIsRefused() throws IOException {
    assertRefused(
        "is not a writable folder", Files.createFile(parent.resolve("file")).resolve("data"));
  }

  private Path formatted(String name, String clusterId, String directoryId) throws FolderException {
    Path folder = parent.resolve(name);
    try (FolderClaim claim = FolderClaim.take(disk, List.of(folder))) {
      claim.format(clusterId, 1, unlabelled -> directoryId);
    }
    return folder;
  }

  private void assertRefused(String reason, Path... folders) {
    assertThatThrownBy(() -> FolderClaim.take(disk, List.of(folders)))
        .isInstanceOf(FolderException.class)
        .hasMessageContaining(reason);
  }
}
