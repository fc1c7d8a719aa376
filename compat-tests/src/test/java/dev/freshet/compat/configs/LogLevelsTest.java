package dev.freshet.compat.configs;

import static dev.freshet.compat.configs.Resource.op;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.SharedBroker;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class LogLevelsTest {
  @Test
  @Differs("log-levels")
  void theLevelsOfTheStartAreShownAndCannotBeChanged() {
    String network = "dev.freshet.server.network";
    try (var broker =
        BrokerProcess.create()
            .jvmOptions(
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-Dorg.slf4j.simpleLogger.log." + network + "=debug")
            .start()) {
      var loggers = new Resource(broker, ConfigResource.Type.BROKER_LOGGER, "1");

      assertThat(loggers.change(op(OpType.SET, "root", "INFO"))).isEqualTo(Errors.INVALID_REQUEST);

      assertThat(loggers.configs().values())
          .allMatch(config -> config.readOnly())
          .map(config -> config.name() + "=" + config.value())
          .contains("root=WARN", network + "=DEBUG", "org.apache.ratis=ERROR");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "2", "one"})
  void aBrokerDescribesOnlyItsOwn(String name, BrokerProcess broker) {
    var loggers = new Resource(broker, ConfigResource.Type.BROKER_LOGGER, name);

    assertThat(loggers.describe(loggers.describeRequest(), 4).errorCode())
        .isEqualTo(Errors.INVALID_REQUEST.code());
  }
}
