package dev.freshet.compat.security;

import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.RawClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX) // Where all of 127.0.0.0/8 is loopback.
class AddressLimitsTest {
  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .set("max.connections.per.ip", 1)
          .set("max.connections.per.ip.overrides", "localhost:100,127.0.0.3:0");

  @Test
  void eachAddressHasItsOwnLimitWhichCanChangeLive() throws Exception {
    broker.start();

    try (var held = connectFrom("127.0.0.2")) {
      Sasl.assertServed(held);
      assertThat(isServedFrom("127.0.0.2")).isFalse();
      assertThat(isServedFrom("127.0.0.3")).isFalse();
      assertThat(isServedFrom("127.0.0.4")).isTrue();
    }
    Eventually.holds(() -> assertThat(isServedFrom("127.0.0.2")).isTrue());

    try (var admin = broker.admin()) {
      var everyBroker = new ConfigResource(ConfigResource.Type.BROKER, "");
      setConfig(
          admin, everyBroker, "max.connections.per.ip.overrides", "localhost:100,127.0.0.3:1");
    }
    Eventually.holds(() -> assertThat(isServedFrom("127.0.0.3")).isTrue());
  }

  private boolean isServedFrom(String address) throws IOException {
    try (var client = connectFrom(address)) {
      Sasl.assertServed(client);
      return true;
    } catch (UncheckedIOException closed) {
      return false;
    }
  }

  private RawClient connectFrom(String address) throws IOException {
    return new RawClient(
        new Socket(BrokerProcess.HOST, broker.port(), InetAddress.getByName(address), 0));
  }
}
