package dev.freshet.compat.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Finished;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files of partition 0 of a topic, as dump-log sees them. */
record PartitionFolder(Path path) {
  PartitionFolder(BrokerProcess broker, String topic) {
    this(broker.dataDir().resolve(topic + "-0"));
  }

  /** The files with any of these suffixes, in the order of their offsets. */
  List<Path> files(String... suffixes) {
    try (Stream<Path> files = Files.list(path)) {
      return files
          .filter(file -> Stream.of(suffixes).anyMatch(file.toString()::endsWith))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What dump-log prints. It reports damage on standard error, and still exits with 0. */
  static List<String> dump(List<Path> files, String... options) {
    String names = files.stream().map(Path::toString).collect(Collectors.joining(","));
    Finished dump =
        Tool.DUMP_LOG.run(
            Stream.concat(Stream.of("--files", names), Stream.of(options)).toArray(String[]::new));
    assertThat(dump.err()).as("dump-log's complaints").isEmpty();
    assertThat(dump.lines())
        .noneMatch(line -> line.contains("invalid bytes") || line.contains("isvalid: false"));
    return dump.lines();
  }
}
