package common;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.Node;
import dev.freshet.testkit.junit.WithFreshet;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class AnswersTest {
  @Test
  @WithFreshet
  void aBrokerAnswers(Freshet broker) throws IOException {
    assertEquals(1, brokersListedBy(broker.node(1)));
  }

  @Test
  @WithFreshet(nodes = 3)
  void eachNodeOfAClusterKnowsTheOthers(Freshet cluster) throws IOException {
    for (Node node : cluster.nodes()) {
      assertEquals(3, brokersListedBy(node));
    }
  }

  private static int brokersListedBy(Node node) throws IOException {
    try (var socket = new Socket(InetAddress.getByName("127.0.0.1"), node.port())) {
      socket.getOutputStream().write(Metadata.request());
      var in = new DataInputStream(socket.getInputStream());
      return Metadata.brokersIn(in.readNBytes(in.readInt()));
    }
  }
}
