package dev.freshet.server.config;

import static dev.freshet.server.config.Lines.broker;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ClusterConfigTest {
  private static final String NODE =
      "listeners=PLAINTEXT://127.0.0.1:9092,C://:9093; controller.listener.names=C; ";
  private static final String PAIR = "controller.quorum.voters=1@127.0.0.1:9093,2@127.0.0.1:9094; ";

  // 203.0.113.77 is set aside for documentation. It is compared with this machine's, never dialled.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          node.id=1                                                             | false | true
          controller.quorum.voters=1@localhost:9093                             | false | true
          controller.quorum.bootstrap.servers=127.0.0.1:9093                    | false | true
          controller.quorum.voters=1@localhost:9093; freshet.quorum.enable=true | true  | true
          controller.quorum.voters=1@localhost:9093,2@localhost:9094            | true  | true
          controller.quorum.bootstrap.servers=127.0.0.1:9093,127.0.0.1:9094     | true  | true
          controller.quorum.voters=2@localhost:9094                             | true  | false
          controller.quorum.bootstrap.servers=203.0.113.77:9093                 | true  | false
          controller.quorum.bootstrap.servers=127.0.0.1:9093; process.roles=broker | true | false
          process.roles=controller; listeners=C://127.0.0.1:9093                | true  | true
          """)
  void onlyACombinedNodeThatNamesNoOtherIsSingle(String lines, boolean clustered, boolean listed)
      throws Exception {
    ClusterConfig cluster = broker(NODE + lines).cluster();

    assertThat(cluster.isClustered()).isEqualTo(clustered);
    assertThat(cluster.isListed()).isEqualTo(listed);
  }

  @Test
  void aControllerIsDialledWhereTheQuorumSaysOrElseWhereItAdvertises() throws Exception {
    String advertised = "advertised.listeners=C://[::1]:7000; ";
    String unlisted = "controller.quorum.voters=2@127.0.0.1:9094";

    assertThat(broker(NODE + advertised + PAIR).cluster().controllerAddress())
        .hasToString("127.0.0.1:9093");
    assertThat(broker(NODE + advertised + unlisted).cluster().controllerAddress())
        .hasToString("[::1]:7000");
  }

  @Test
  void brokersMeetAtTheNamedListener() throws Exception {
    String lines =
        "listeners=A://127.0.0.1:1,B://127.0.0.1:2,C://:9093; inter.broker.listener.name=b;"
            + " listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT";

    assertThat(broker(NODE + PAIR + lines).cluster().interBrokerListener()).isEqualTo("B");
  }

  @Test
  void aSingleNodeIgnoresTheProtocolOfItsUnusedControllerListener() throws Exception {
    String sasl = "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,C:SASL_SSL";

    assertThat(broker(NODE + sasl).cluster().isClustered()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          process.roles=                                    | use broker, controller or
          process.roles=broker                              | names this node, which is no controller
          process.roles=broker; controller.quorum.voters=   | needs the controllers' addresses
          process.roles=controller                          | serves no clients
          listeners=PLAINTEXT://127.0.0.1:9092              | a controller needs a listener
          listeners=PLAINTEXT://127.0.0.1:9092,C://:0       | a fixed port
          controller.listener.names=; listeners=PLAINTEXT://127.0.0.1:1 | name the controllers' listener
          controller.quorum.voters=1@a:1,2@b:1,2@c:1        | name each controller once
          controller.quorum.voters=1@a:1,2@a:1              | name each controller once
          controller.quorum.voters=1@a:1,2@0.0.0.0:1        | that the other nodes can dial
          inter.broker.listener.name=C                      | no listener for clients has that name
          security.inter.broker.protocol=SSL                | no listener for clients has that name
          security.inter.broker.protocol=SSL; inter.broker.listener.name=PLAINTEXT | not both
          listener.security.protocol.map=PLAINTEXT:PLAINTEXT,C:SASL_PLAINTEXT | Map C to SSL
          freshet.cluster.id=my cluster                     | for freshet.cluster.id
          """)
  void aClusterThatCannotWorkIsRefusedWithARemedy(String lines, String message) {
    assertThatThrownBy(() -> broker(NODE + PAIR + lines))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }
}
