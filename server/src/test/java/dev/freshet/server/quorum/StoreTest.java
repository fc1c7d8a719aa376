package dev.freshet.server.quorum;

import static dev.freshet.server.quorum.TestCluster.eventually;
import static dev.freshet.server.quorum.TestCluster.result;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a voter's files are worth after a crash or a fault of the disk. */
final class StoreTest {
  @TempDir Path root;

  @Test
  void aTornLastEntryIsCutAndAnyOtherDamageStopsTheStart() throws Exception {
    try (var cluster = new TestCluster(root, 1).start()) {
      TestNode node = cluster.node(1);
      node.write("the first");
      node.write("the second");
      node.stop();
      Path segment = node.files("log_inprogress").get(0);
      String whole = Files.readString(segment, ISO_8859_1);

      for (String damaged :
          List.of(
              whole.replace("the first", "the fir5t"), whole.replace("RaftLog1", "\0".repeat(8)))) {
        Files.writeString(segment, damaged, ISO_8859_1);
        assertRefused(node, segment + " is damaged at position");
        assertThat(Files.readString(segment, ISO_8859_1)).isEqualTo(damaged);
      }

      String torn = whole.substring(0, whole.indexOf("second")) + "\0".repeat(4096);
      Files.writeString(segment, torn, ISO_8859_1);
      result(node.start());
      node.write("the third");
      eventually(() -> assertThat(node.texts).containsExactly("the first", "the third"));
    }
  }

  @Test
  void aFileThatIsLostOrSpoiltStopsTheStart() throws Exception {
    try (var cluster = new TestCluster(root, 1)) {
      TestNode node = cluster.node(1);
      node.heritage = new Heritage("grown", Uuid.randomUuid(), "imported".getBytes(ISO_8859_1));
      cluster.start();
      node.write("later");
      node.stop();
      node.heritage = new Heritage("grown", node.heritage.directoryId(), null);

      for (String name : List.of("snapshot", "charter", "member", "raft-meta")) {
        Path file = node.files(name).get(0);
        byte[] content = Files.readAllBytes(file);
        Files.delete(file);
        assertThatThrownBy(() -> result(node.start()), name).hasMessageContaining("a backup");
        if (!name.equals("raft-meta")) {
          Files.write(file, Arrays.copyOf(content, content.length - 2));
          assertRefused(node, file + " fails its checksum");
        }
        Files.write(file, content);
      }

      result(node.start());
      eventually(() -> assertThat(node.texts).containsExactly("imported", "later"));
    }
  }

  @Test
  @Tag("heavy")
  void aCrashWhileASnapshotIsMovedInKeepsTheOldOne() throws Exception {
    try (var cluster = new TestCluster(root, 1)) {
      TestNode node = cluster.node(1);
      node.heritage = new Heritage("grown", Uuid.randomUuid(), "imported".getBytes(ISO_8859_1));
      cluster.start().stop();
      Path snapshots = node.files("sm").get(0);
      Files.move(snapshots, snapshots.resolveSibling("sm.tmp20260101-000000_000"));

      cluster.start();

      eventually(() -> assertThat(node.texts).containsExactly("imported"));
    }
  }

  @Test
  void aVotesFolderIsSyncedBeforeTheVoteCounts() throws Exception {
    List<String> syncedVotes = new CopyOnWriteArrayList<>();
    try (var cluster = new TestCluster(root, 2)) {
      for (int id = 1; id <= 2; id++) {
        cluster.node(id).disk = notingVotesSyncedBeforeAnyEntry(cluster.node(id), syncedVotes);
      }

      int leader = cluster.start().leader().id;

      assertThat(syncedVotes).contains("1 voted for " + leader, "2 voted for " + leader);
    }
  }

  private static Disk notingVotesSyncedBeforeAnyEntry(TestNode node, List<String> votes) {
    return WatchedDisk.with(
        (operation, folder) -> {
          if (operation.equals("syncDirectory")
              && folder.endsWith("current")
              && new LocalDisk().list(folder).stream().noneMatch(Segment::isSegment)) {
            Matcher vote =
                Pattern.compile("votedFor=(\\d)")
                    .matcher(Files.readString(folder.resolve("raft-meta")));
            if (vote.find()) {
              votes.add(node.id + " voted for " + vote.group(1));
            }
          }
        });
  }

  private static void assertRefused(TestNode node, String naming) {
    assertThatThrownBy(() -> result(node.start()))
        .hasMessageContainingAll(naming, "delete " + node.folder.resolve("quorum"));
  }
}
