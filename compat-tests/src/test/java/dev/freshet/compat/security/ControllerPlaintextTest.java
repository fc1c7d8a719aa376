package dev.freshet.compat.security;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.FreshetOnly;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@FreshetOnly
class ControllerPlaintextTest {
  private final Identity authority = Identity.authority("nodes");
  @AutoClose private final SecuredBroker broker = new SecuredBroker();

  @Test
  void aNodeWithoutTlsIsNamedInTheLog() throws Exception {
    BrokerProcess node = broker.process;
    authority.issueBroker().asKeyStore().forEach(node::set);
    authority.asTrustStore().forEach(node::set);
    node.set("freshet.quorum.enable", true)
        .set("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:SSL")
        .start();

    try (var socket = new Socket(InetAddress.getLoopbackAddress(), node.controllerPort())) {
      socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));

      broker.assertLogs("controller listener", ":" + socket.getLocalPort(), "speaks plaintext");
    }
  }
}
