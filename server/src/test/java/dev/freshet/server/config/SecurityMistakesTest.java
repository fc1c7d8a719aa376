package dev.freshet.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings that would leave a broker otherwise guarded than its operator believes. */
class SecurityMistakesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          listener.name.OUT.ssl.client.auth | required | listener.name.out.ssl.client.auth
          listener.name.out.PLAIN.connections.max.reauth.ms | 9 | out.plain.connections
          sasl.oauthbearer.jwt.validator.class | com.example.Revocations | no plug-ins
          listener.name.out.oauthbearer.sasl.oauthbearer.jwt.validator.class | Own | no plug-ins
          listener.name.out.plain.sasl.login.callback.handler.class | com.example.A | no plug-ins
          security.providers | com.example.Fips | no plug-ins
          super.users | User:admin, User:broker | semicolons
          """)
  void theBrokerDoesNotStart(String key, String value, String message) {
    assertThatThrownBy(() -> parse(key, value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(key, message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          listener.name.OTHER.ssl.client.auth | required
          sasl.login.class | org.apache.kafka.common.security.authenticator.DefaultLogin
          security.providers | ''
          """)
  void whatAsksForNothingIsOnlyNamed(String key, String value) throws Exception {
    assertThat(parse(key, value).warnings()).singleElement().asString().contains(key);
  }

  @Test
  void aKeyPastedWithoutBackslashesStaysOutOfTheLog(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("server.properties"),
            """
            ssl.keystore.key=-----BEGIN PRIVATE KEY-----
            MIGHAgEAMBMGByqGSM49hunter2+/AgEGCCqGSM49AwEHBG0wawIBAQQg
            hunter2Q==
            -----END PRIVATE KEY-----
            """);

    assertThat(BrokerConfig.parse(ConfigFile.read(file)).warnings())
        .singleElement()
        .asString()
        .contains("backslash")
        .doesNotContain("hunter2");
  }

  private static BrokerConfig parse(String key, String value) throws ConfigException {
    return BrokerConfig.parse(
        Map.of(
            "listeners",
            "OUT://127.0.0.1:0",
            "listener.security.protocol.map",
            "OUT:SASL_SSL",
            key,
            value));
  }
}
