package dev.freshet.server.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.network.RequestDecoderTarget;
import dev.freshet.storage.codec.Codec;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs Jazzer on each target, in a JVM of its own with a 128 MB heap. An input that fails is left
 * in {@code server/target}.
 *
 * <pre>
 * mvn test -pl server -am -Dgroups=fuzz -DexcludedGroups=heavy [-Dfuzz.runs=N] [-Dfuzz.seed=N]
 * </pre>
 */
@Tag("fuzz")
class FuzzTest {
  private static final int RUNS = Integer.getInteger("fuzz.runs", 30_000);
  private static final int SEED = Integer.getInteger("fuzz.seed", 1);

  @TempDir Path folder;

  @Test
  void requestDecoder() throws Exception {
    fuzz(RequestDecoderTarget.class, RequestDecoderTarget.seeds());
  }

  @Test
  void batchValidator() throws Exception {
    fuzz(BatchTarget.class, BatchTarget.seeds());
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void decompressor(Codec codec) throws Exception {
    fuzz(CodecTarget.class, CodecTarget.seeds(codec), "-Dcodec=" + codec.name());
  }

  /**
   * Without Ratis, which no target uses: Jazzer's scan of its classes would fill the small heap.
   */
  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> !Path.of(entry).getFileName().toString().startsWith("ratis-"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  private void fuzz(Class<?> target, List<byte[]> seeds, String... jvmOptions) throws Exception {
    Path corpus = Files.createDirectory(folder.resolve("corpus"));
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(corpus.resolve("seed-" + i), seeds.get(i));
    }
    var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    command.addAll(List.of(jvmOptions));
    command.addAll(
        List.of(
            "-Xmx128m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Djdk.attach.allowAttachSelf=true",
            "-cp",
            classPath(),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + target.getName(),
            "--instrumentation_includes=dev.freshet.**:org.apache.kafka.common.message.**",
            "--custom_hook_includes=dev.freshet.**",
            "-seed=" + SEED,
            "-runs=" + RUNS,
            "-timeout=60",
            corpus.toString()));
    Path log = folder.resolve("jazzer.log");

    Process jazzer =
        new ProcessBuilder(command)
            .directory(Path.of("target").toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = jazzer.waitFor();

      List<String> lines = new String(Files.readAllBytes(log), UTF_8).lines().toList();
      String ending =
          String.join("\n", lines.subList(Math.max(0, lines.size() - 40), lines.size()));
      assertThat(status).as(ending).isZero();
      assertThat(ending).contains("Done " + RUNS + " runs");
    } finally {
      jazzer.destroyForcibly();
    }
  }
}
