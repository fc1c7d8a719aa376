package dev.freshet.compat.security;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Port;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;

/**
 * A broker with secured listeners, named in lower case, beside the plaintext one through which a
 * test prepares things.
 */
final class SecuredBroker implements AutoCloseable {
  final BrokerProcess process = BrokerProcess.create();

  private final Map<String, Port> ports = new LinkedHashMap<>();
  private final Map<String, String> protocols = new LinkedHashMap<>();

  /** Adds a listener, with settings that get its prefix. */
  @SafeVarargs
  final SecuredBroker listener(String name, String protocol, Map<String, ?>... settings) {
    ports.put(name, Port.reserve());
    protocols.put(name, protocol);
    for (Map<String, ?> some : settings) {
      some.forEach((key, value) -> process.set("listener.name." + name + "." + key, value));
    }
    process.set(
        "listeners",
        "PLAINTEXT://%s,CONTROLLER://%s,%s"
            .formatted(
                process.bootstrap(),
                process.controllerAddress(),
                ports.keySet().stream().map(n -> n + "://" + address(n)).collect(joining(","))));
    process.set(
        "listener.security.protocol.map",
        protocols.entrySet().stream()
            .map(entry -> entry.getKey() + ":" + entry.getValue())
            .collect(joining(",", "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,", "")));
    return this;
  }

  /** A path that is removed with the broker. */
  Path file(String name) {
    return process.dataDir().resolveSibling(name);
  }

  int port(String listener) {
    return ports.get(listener).number();
  }

  String address(String listener) {
    return BrokerProcess.HOST + ":" + port(listener);
  }

  RawClient connect(String listener) {
    return new RawClient(BrokerProcess.HOST, port(listener));
  }

  /** Connected, but the handshake waits for the first use. */
  SSLSocket socket(String listener, SSLContext context) throws IOException {
    return (SSLSocket) context.getSocketFactory().createSocket(BrokerProcess.HOST, port(listener));
  }

  Map<String, Object> clientConfig(String listener, Map<String, ?> security) {
    var all = new HashMap<String, Object>(security);
    all.put("bootstrap.servers", address(listener));
    return all;
  }

  Path clientFile(Map<String, ?> security) {
    var properties = new Properties();
    properties.putAll(security);
    try {
      Path file = Files.createTempFile(process.dataDir().getParent(), "client", "");
      try (var out = Files.newOutputStream(file)) {
        properties.store(out, null);
      }
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stock clients write so many records of 100 kB, and read them back. */
  void assertCarriesRecords(String listener, Map<String, ?> security, int count) {
    Topic topic = process.createTopic(1);
    var sent = new ArrayList<String>();
    try (var producer = process.producer(clientConfig(listener, security))) {
      for (int i = 0; i < count; i++) {
        sent.add("%010d".formatted(i).repeat(10_000));
        var unused = producer.send(new ProducerRecord<>(topic.name(), sent.get(i)));
      }
    }
    var received = new ArrayList<String>();
    try (var consumer = process.consumer(clientConfig(listener, security))) {
      consumer.assign(List.of(topic.partition(0)));
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> received.add(record.value()));
            assertThat(received.size()).isEqualTo(count);
          });
    }
    assertThat(received.equals(sent)).as("the records came back as they were").isTrue();
  }

  /** Why a stock admin client cannot describe the cluster; null if it can. */
  Throwable failureOf(String listener, Map<String, ?> security) {
    try (var admin = Admin.create(clientConfig(listener, security))) {
      return failureOf(admin.describeCluster().clusterId());
    }
  }

  static Throwable failureOf(KafkaFuture<?> future) {
    try {
      future.toCompletionStage().toCompletableFuture().join();
      return null;
    } catch (CompletionException e) {
      return e.getCause();
    }
  }

  /** Waits for a line with all these parts in Freshet's log. Kafka has words of its own. */
  void assertLogs(String... parts) {
    if (process.kind() == BrokerKind.FRESHET) {
      Eventually.holds(
          () ->
              assertThat(process.log().lines())
                  .anyMatch(line -> Stream.of(parts).allMatch(line::contains)));
    }
  }

  @Override
  public void close() {
    process.close();
    ports.values().forEach(Port::close);
  }
}
