package dev.freshet.compat.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.FreshetOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs Maven several times, on a copy of the sources. */
@FreshetOnly
@Tag("heavy")
class CheckoutTest {
  private static final String BUILDING = "Building Freshet";

  @RegisterExtension final Terminal terminal = new Terminal();

  private Path checkout;

  @BeforeEach
  void copyTheSources() throws IOException {
    checkout = Files.createDirectory(terminal.folder().resolve("my checkout"));
    String copy =
        "tar -cf - -C \"$1\" --exclude target --exclude .builds --exclude .git --exclude node_modules . | tar -xf - -C \"$2\"";
    terminal
        .run("sh", "-c", copy, "sh", Checkout.root().toString(), checkout.toString())
        .succeeds();
    terminal.useLauncher(checkout.resolve("bin/freshet").toString());
  }

  @Test
  void buildsOnceForConcurrentLaunchesAndAgainOnlyWhenTheSourcesChange() throws IOException {
    Path extra = checkout.resolve("server/src/main/java/dev/freshet/server/Extra.java");
    Files.writeString(extra, "package dev.freshet.server; class Extra {}");
    List<Run> launches = List.of(terminal.freshet("--version"), terminal.freshet("--version"));
    for (Run launch : launches) {
      assertThat(launch.succeeds()).startsWith("Freshet ");
    }
    assertThat(launches.get(0).err() + launches.get(1).err()).containsOnlyOnce(BUILDING);

    Files.setLastModifiedTime(extra, FileTime.fromMillis(0));
    Run broker = terminal.start().awaitAnswer(terminal.port());
    assertThat(broker.err()).doesNotContain(BUILDING);

    Files.writeString(extra, "not Java");
    Run broken = terminal.freshet("--version");
    assertThat(broken.awaitExit()).isOne();
    assertThat(broken.err()).contains(extra.toString(), "Cannot build Freshet");

    // Two more builds, after which an unused first one would have been removed.
    Files.writeString(extra, "package dev.freshet.server; final class Extra {}");
    assertRebuilds();
    Files.delete(extra);
    assertRebuilds();

    // The broker has yet to load this codec, from the jars that it started with.
    Map<String, Object> config =
        Map.of("bootstrap.servers", "127.0.0.1:" + terminal.port(), "compression.type", "zstd");
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      assertThat(producer.send(new ProducerRecord<>("topic", "value")))
          .succeedsWithin(Run.PATIENCE);
    }
    broker.stop();
  }

  private void assertRebuilds() throws IOException {
    Run launch = terminal.freshet("--version");
    launch.succeeds();
    assertThat(launch.err()).contains(BUILDING).hasLineCount(1);
  }
}
