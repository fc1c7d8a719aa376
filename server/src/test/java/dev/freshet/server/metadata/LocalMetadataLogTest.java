package dev.freshet.server.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.runtime.StartupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalMetadataLogTest {
  @TempDir Path directory;
  private Node node;

  /** Where the entries end: the registration, topic a, then topics b and c together. */
  private final int[] ends = new int[3];

  @BeforeEach
  void open() throws Exception {
    node = new Node(directory, Map.of());
  }

  @AfterEach
  void close() throws IOException {
    node.close();
    assertThat(node.disk.openFiles()).isZero();
  }

  /** Writes three entries, and gives the file as a kill would leave it. */
  private byte[] writeThreeEntries() throws IOException {
    node.register(Node.ID);
    ends[0] = (int) Files.size(node.file);
    node.create("a", 1);
    ends[1] = (int) Files.size(node.file);
    var both = List.of(NewTopic.withDefaults("b"), NewTopic.withDefaults("c"));
    node.controller.createTopics(both, false).join();
    byte[] content = Files.readAllBytes(node.file);
    ends[2] = content.length;
    node.close();
    return content;
  }

  @Test
  void theFirstStartTouchesNothingUntilItsFirstEntry() {
    assertThat(node.disk.changes()).isEmpty();

    node.register(Node.ID);

    assertThat(String.join(" ", node.disk.changes()))
        .isEqualTo("createDirectory create write sync rename syncDirectory syncDirectory");
  }

  @Test
  void whatSurvivedAKillIsSyncedBeforeItIsShown() throws Exception {
    writeThreeEntries();
    node.disk.changes().clear();

    node.restart();

    assertThat(node.disk.changes()).containsExactly("sync", "syncDirectory", "syncDirectory");
  }

  @Test
  void aLogThatEndsAnywhereKeepsItsWholeEntriesAndSetsTheRestAside() throws Exception {
    byte[] content = writeThreeEntries();

    for (int size = ends[0]; size < ends[2]; size++) {
      Files.write(node.file, Arrays.copyOf(content, size));
      int whole = size < ends[1] ? ends[0] : ends[1];
      assertThat(node.load().tornTailBytes()).isEqualTo(size - whole);

      node.open();
      node.create("z", 1);
      node.restart();

      assertThat(node.topicNames()).isEqualTo(size < ends[1] ? List.of("z") : List.of("a", "z"));
      if (size > whole) {
        Path aside = node.folder.resolve("metadata.log.torn-" + whole);
        assertThat(aside).hasBinaryContent(Arrays.copyOfRange(content, whole, size));
        Files.delete(aside);
      }
      assertThat(node.disk.list(node.folder)).containsExactly("metadata.log");
      node.close();
    }
  }

  @Test
  void aLastEntryWithAHoleAnywhereIsTornAndEarlierRemainsAreKept() throws Exception {
    byte[] content = writeThreeEntries();
    int tears = 0;

    for (int at = ends[1]; at < ends[2]; at += 7) {
      byte[] torn = content.clone();
      Arrays.fill(torn, at, Math.min(at + 20, torn.length), (byte) 0);
      if (!Arrays.equals(torn, content)) {
        Files.write(node.file, torn);
        node.restart();
        assertThat(node.topicNames()).containsExactly("a");
        tears++;
      }
    }

    assertThat(tears).isGreaterThan(10);
    assertThat(node.disk.list(node.folder)).hasSize(1 + tears);
  }

  @Test
  void aLogThatEndsInsideItsFirstEntryIsDamaged() throws Exception {
    byte[] content = writeThreeEntries();

    for (int size = 0; size < ends[0]; size++) {
      assertRefused(Arrays.copyOf(content, size), "damaged at position " + (size < 8 ? 0 : 8));
    }
  }

  @Test
  void aWrongBitAnywhereInTheEntriesOfAStoppedBrokerStopsTheStart() throws Exception {
    writeThreeEntries();
    byte[] content = Files.readAllBytes(node.file);

    for (int at = 8; at < ends[2]; at++) {
      byte[] damaged = content.clone();
      damaged[at] ^= (byte) (1 << (at % 8));
      int entry = at < ends[0] ? 8 : at < ends[1] ? ends[0] : ends[1];
      assertRefused(damaged, "damaged at position " + entry + ",");
    }
  }

  @Test
  void damageIsNotMistakenForTheTornTailThatFollowsIt() throws Exception {
    byte[] content = Arrays.copyOf(writeThreeEntries(), ends[2] - 1);
    Arrays.fill(content, ends[0], ends[1], (byte) 0);

    assertRefused(content, "damaged at position " + ends[0]);
  }

  @ParameterizedTest
  @CsvSource({"2, 1", "99, 0"})
  void aRecordFromANewerFreshetStopsTheStartEvenBeforeATornTail(byte type, byte version)
      throws Exception {
    byte[] content = writeThreeEntries();
    ByteBuffer newer = LogFile.frame(new byte[] {type, version, 42}, content.length);
    var file = ByteBuffer.allocate(content.length + newer.remaining() + 5).put(content).put(newer);

    assertRefused(
        file.array(),
        "position %d: a newer Freshet wrote a record of type %d, version %d"
            .formatted(content.length, type, version));
  }

  @Test
  void aNewerFormatStopsTheStart() throws Exception {
    assertRefused(ByteBuffer.wrap(writeThreeEntries()).putInt(4, 2).array(), "format version 2");
  }

  private void assertRefused(byte[] content, String reason) throws IOException {
    Files.write(node.file, content);
    node.disk.changes().clear();

    assertThatThrownBy(node::open)
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll(node.file.toString(), reason);
    assertThat(node.disk.changes()).isEmpty();
  }

  @Test
  void aFailedWriteIsCutBackAndCanBeRetried() throws Exception {
    node.register(Node.ID);
    byte[] before = Files.readAllBytes(node.file);
    node.disk.failNext("write");

    assertThat(node.create("topic", 100).error()).isEqualTo(Errors.KAFKA_STORAGE_ERROR);

    assertThat(node.disk.changes()).endsWith("write!", "truncate", "sync");
    assertThat(node.file).hasBinaryContent(before);
    assertThat(node.topicNames()).isEmpty();
    assertThat(node.create("topic", 1).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void afterAFailedSyncNothingMoreIsWrittenUntilARestart() throws Exception {
    node.register(Node.ID);
    node.disk.failNext("sync");

    assertThat(node.create("first", 1).error()).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
    assertThat(node.create("second", 1).message()).contains("restart the broker");
    assertThat(node.controller.reserveProducerIds()).isCompletedExceptionally();
    node.close();

    assertThat(node.topicNames()).isEmpty();
    assertThat(node.disk.changes()).endsWith("sync!", "truncate");
    node.open();
    assertThat(node.topicNames()).isEmpty();
    assertThat(node.create("second", 1).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void whicheverOperationFailsEveryAcknowledgedTopicSurvives() throws Exception {
    Set<String> failedKinds = new HashSet<>();
    for (int failing = 0; failing < 40; failing++) {
      try (var flaky =
          new Node(Files.createDirectory(directory.resolve("n" + failing)), Map.of())) {
        flaky.disk.failAfter(failing);
        var registered = flaky.controller.registerBroker(Node.ID, Map.of(), null, Map.of());
        assertThat(registered).isDone();
        // Topics this wide bring on snapshots.
        List<String> acknowledged =
            Stream.of("a", "b", "c", "d", "e", "f")
                .filter(name -> flaky.create(name, 1_500).succeeded())
                .toList();
        assertThat(flaky.topicNames()).isEqualTo(acknowledged);
        flaky.close();
        flaky.disk.failNext("nothing");

        assertThat(flaky.disk.openFiles()).isZero();
        flaky.open();
        assertThat(flaky.topicNames()).containsAll(acknowledged);
        flaky.disk.changes().stream().filter(kind -> kind.endsWith("!")).forEach(failedKinds::add);
      }
    }

    assertThat(failedKinds)
        .containsOnly(
            "createDirectory!", "create!", "write!", "sync!", "rename!", "syncDirectory!");
  }
}
