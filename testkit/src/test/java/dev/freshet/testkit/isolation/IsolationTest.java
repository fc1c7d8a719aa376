package dev.freshet.testkit.isolation;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, unit = MINUTES)
class IsolationTest {
  @TempDir Path folder;

  @Test
  void fiveHundredBrokersLeaveTheJvmAsItWas() throws Exception {
    assertNoTrace(1, 500);
  }

  @Test
  void clustersLeaveTheJvmAsItWas() throws Exception {
    assertNoTrace(3, 2);
  }

  @Test
  @Tag("heavy")
  void manyClustersLeaveTheJvmAsItWas() throws Exception {
    assertNoTrace(3, 100);
  }

  private void assertNoTrace(int nodes, int starts) throws Exception {
    Path out = folder.resolve("out");
    Path log = folder.resolve("log");
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m", // Too little for brokers that stay reachable.
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.lang=ALL-UNNAMED", // To list the shutdown hooks.
                "-Djava.io.tmpdir=" + Files.createDirectory(folder.resolve("tmp")),
                "-cp",
                System.getProperty("java.class.path"),
                Cycles.class.getName(),
                Integer.toString(nodes),
                Integer.toString(starts))
            .redirectOutput(out.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      boolean ended = jvm.waitFor(3 + starts / 10, MINUTES);
      Files.copy(log, System.err);
      assertThat(Files.readAllLines(out)).containsExactly(Cycles.LAST_LINE);
      assertThat(ended).as("the JVM ends by itself").isTrue();
    } finally {
      jvm.destroyForcibly();
    }
  }
}
