package dev.freshet.server.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProducerIdsTest {
  @TempDir Path directory;

  @Test
  void noIdIsGivenTwiceAcrossBlocksRestartsAndFailedWrites() throws Exception {
    List<Long> given = new ArrayList<>();
    try (var node = new Node(directory, Map.of())) {
      for (int run = 0; run < 3; run++) {
        var ids = new ProducerIds(node.controller);
        node.disk.failNext("write");
        assertThat(ids.next()).isCompletedExceptionally();
        for (int i = 0; i < 1_500; i++) {
          given.add(ids.next().join());
        }
        node.restart();
      }
    }

    assertThat(given).startsWith(0L).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void producersThatWaitTogetherShareBlocks() throws Exception {
    Queue<Runnable> pool = new ArrayDeque<>();
    var config = BrokerConfig.parse(Map.of("log.dirs", directory.toString()));
    try (var controller =
        Controller.open(
            new FlakyDisk(), directory.resolve("m"), config, "cluster", pool::add, new Random(1))) {
      var ids = new ProducerIds(controller);
      var waiting = Stream.generate(ids::next).limit(2_500).toList();
      assertThat(waiting).noneMatch(CompletableFuture::isDone);

      while (!pool.isEmpty()) {
        pool.remove().run();
      }

      assertThat(waiting.stream().map(id -> id.getNow(-1L)).sorted().toList())
          .isEqualTo(LongStream.range(0, 2_500).boxed().toList());
    }
  }
}
