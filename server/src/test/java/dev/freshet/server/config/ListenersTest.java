package dev.freshet.server.config;

import static dev.freshet.server.config.Lines.broker;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ListenersTest {
  @Test
  void eachNamedListenerHasItsOwnAdvertisedAddress() throws Exception {
    BrokerConfig config =
        broker(
            """
            listeners=inside://0.0.0.0:29092, OUTSIDE://[::]:9092, LOCAL://[::1]:0, CTL://:9093;
            advertised.listeners=OUTSIDE://[2001:db8::1]:19092,INSIDE://kafka_1:29092;
            listener.security.protocol.map=inside:plaintext, OUTSIDE:PLAINTEXT,LOCAL:PLAINTEXT,CTL:SSL;
            controller.listener.names=ctl
            """);

    assertThat(config.listeners())
        .containsExactly(
            new Listener("INSIDE", "0.0.0.0", 29092, "kafka_1", 29092),
            new Listener("OUTSIDE", "::", 9092, "2001:db8::1", 19092),
            new Listener("LOCAL", "::1", 0, "::1", 0));
  }

  @Test
  void anIpv4AndAnIpv6ListenerMayShareAPort() throws Exception {
    BrokerConfig config =
        broker(
            "listeners=A://127.0.0.1:9092,B://[::1]:9092;"
                + "listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT");

    assertThat(config.listeners()).extracting(Listener::host).containsExactly("127.0.0.1", "::1");
  }

  @Test
  void theLongestPrefixWinsAndOneOfNoListenerIsReported() throws Exception {
    var config =
        broker(
            "listeners=SASL_SSL://a:1,SSL://a:2; connections.max.reauth.ms=1;"
                + "listener.name.sasl_ssl.connections.max.reauth.ms=2;"
                + "listener.name.sasl_ssl.plain.connections.max.reauth.ms=3;"
                + "listener.name.sls.ssl.client.auth=required");
    ListenerConfig sasl = config.ofListener("SASL_SSL");

    assertThat(Stream.of(config.ofListener("SSL"), sasl, sasl.forMechanism("PLAIN")))
        .extracting(listener -> listener.get(SaslSettings.MAX_REAUTH_MS))
        .containsExactly(1L, 2L, 3L);
    assertThat(config.warnings()).singleElement().asString().endsWith("sls.ssl.client.auth");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      listeners=localhost:9092                   | NAME://host:port
      listeners=PLAINTEXT://localhost            | NAME://host:port
      listeners=PLAINTEXT://localhost:65536      | NAME://host:port
      listeners=PLAINTEXT://local host:9092      | NAME://host:port
      listeners=PLAINTEXT://[::1]                | NAME://host:port
      listeners=                                 | add a listener for clients
      listeners=PLAINTEXT://a:1,plaintext://a:2  | a name of its own
      listeners=OUTSIDE://a:1                    | Add OUTSIDE:PLAINTEXT
      controller.listener.names=PLAINTEXT        | add a listener for clients
      advertised.listeners=OTHER://a:1           | add OTHER to listeners
      advertised.listeners=PLAINTEXT://0.0.0.0:1 | cannot connect to 0.0.0.0
      advertised.listeners=PLAINTEXT://[::]:1    | cannot connect to ::
      listener.security.protocol.map=PLAINTEXT   | NAME:PROTOCOL
      listener.security.protocol.map=PLAINTEXT:TLS | NAME:PROTOCOL
      listener.security.protocol.map=PLAINTEXT:SSL,PLAINTEXT:PLAINTEXT | name each listener once
      listener.name.plaintext.ssl.client.auth=yes | required, requested, none
      max.connections.per.ip.overrides=a         | host:count
      max.connections.per.ip=0                   | max.connections.per.ip.overrides
      listeners=A://a:1,B://a:1; listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT | used twice
      """)
  void aMistakeIsNamed(String lines, String message) {
    assertThatThrownBy(() -> broker(lines))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }
}
