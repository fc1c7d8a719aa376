package dev.freshet.compat.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** kafka-acls, and kafka-configs on quotas, as docs/security.md uses them. */
class AccessToolsTest {
  private static BrokerProcess broker;

  @BeforeAll
  static void start() {
    broker =
        BrokerProcess.create()
            .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
            .set("super.users", "User:ANONYMOUS")
            .start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void addsListsAndRemovesAcls() {
    String producer =
        "--allow-principal User:shop --producer --topic orders- --resource-pattern-type prefixed";
    String list = "--list --topic orders-eu --resource-pattern-type match";

    Tool.ACLS.run(broker, "--add " + producer).assertSuccess();
    Eventually.holds(
        () ->
            assertThat(Tool.ACLS.run(broker, list).out())
                .contains(
                    "name=orders-, patternType=PREFIXED",
                    "(principal=User:shop, host=*, operation=WRITE, permissionType=ALLOW)",
                    "operation=CREATE"));

    Tool.ACLS.run(broker, "--remove --force " + producer).assertSuccess();
    Eventually.holds(() -> assertThat(Tool.ACLS.run(broker, list).lines()).isEmpty());
  }

  @Test
  void setsAndDescribesQuotas() {
    Tool.CONFIGS
        .run(
            broker,
            "--alter --user shop --add-config producer_byte_rate=1048576,consumer_byte_rate=2097152")
        .assertSuccess();

    Eventually.holds(
        () ->
            assertThat(Tool.CONFIGS.run(broker, "--describe --entity-type users").out())
                .contains(
                    "'shop'", "producer_byte_rate=1048576.0", "consumer_byte_rate=2097152.0"));
  }
}
