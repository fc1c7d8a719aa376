package dev.freshet.compat.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@FreshetOnly
class OnDemandTest {
  private static final String[] HTTP_CLASSES = {
    "io.netty.handler.codec.http.", "com.fasterxml.jackson."
  };

  @Test
  void httpLoadsWithItsFirstClientAndControlsThatAreOffNever(@TempDir Path folder)
      throws Exception {
    Path classes = folder.resolve("classes.log");
    try (Port port = Port.reserve();
        BrokerProcess broker = BrokerProcess.create()) {
      String address = BrokerProcess.HOST + ":" + port.number();
      broker
          .jvmOptions("-Xlog:class+load:file=" + classes)
          .set("freshet.http.listener", address)
          .start();
      try (var producer = broker.producer()) {
        producer.send(new ProducerRecord<>(broker.createTopic(1).name(), "a")).get();
      }
      assertThat(loaded(classes, HTTP_CLASSES)).isEmpty();

      try (InputStream health = URI.create("http://" + address + "/health").toURL().openStream()) {
        assertThat(health).hasContent("{\"status\":\"ready\"}");
      }

      assertThat(loaded(classes, HTTP_CLASSES)).isNotEmpty();
      assertThat(loaded(classes, "dev.freshet.server.controls.", "dev.freshet.server.Controlled"))
          .isEmpty();
      assertThat(broker.log()).contains("HTTP is served on http://" + address);
    }
  }

  private static List<String> loaded(Path log, String... prefixes) throws Exception {
    return Files.readAllLines(log).stream()
        .filter(line -> Stream.of(prefixes).anyMatch(line::contains))
        .toList();
  }
}
