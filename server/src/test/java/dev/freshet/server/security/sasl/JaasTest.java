package dev.freshet.server.security.sasl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JaasTest {
  private static final String FILE =
      """
      // Users of all listeners.
      KafkaServer {
        com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true;
        org.apache.kafka.common.security.scram.ScramLoginModule required username="other";
        org.apache.kafka.common.security.plain.PlainLoginModule REQUIRED /* no more */
          username = admin
          user_admin="a\\"b\\\\c//d"
          user_zoë='${java.specification.vendor}';
      };
      outside.KafkaServer { PlainLoginModule required user_guest=1234; };
      """;

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", " \t\n"})
  void aFileGivesTheOptionsOfOneMechanismInTheFirstSectionThatItHas(String lineEnd)
      throws Exception {
    String file = write("\uFEFF" + FILE.replace("\n", lineEnd));

    assertThat(Jaas.inFile(file, List.of("inside.KafkaServer", "KafkaServer"), "PLAIN"))
        .isEqualTo(
            Map.of(
                "username", "admin",
                "user_admin", "a\"b\\c//d",
                "user_zoë", System.getProperty("java.specification.vendor")));
    assertThat(Jaas.inFile(file, List.of("outside.KafkaServer", "KafkaServer"), "PLAIN"))
        .isEqualTo(Map.of("user_guest", "1234"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          KafkaServer { M required a="hunter2" };                     | semicolon that ends
          KafkaServer { M required a="hunter2; };                     | semicolon that ends
          KafkaServer { M required a "hunter2"; };                    | equals sign
          KafkaServer { M a="hunter2"; };                             | "required"
          KafkaServer { M required a="hunter2"; }                     | after the closing brace
          KafkaServer { M required; }; KafkaServer { M required; };   | not used before
          KafkaServer { PlainLoginModule required a="${hunter2}"; };  | system property
          KafkaServer { my.PlainLoginModule required a="hunter2"; };  | no plug-ins
          """)
  void aMistakeIsPlacedAndNotQuoted(String text, String message) throws Exception {
    String file = write(text);

    assertThatThrownBy(() -> Jaas.inFile(file, List.of("KafkaServer"), "PLAIN"))
        .hasMessageContainingAll(file, message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void inlineTextHoldsOneModule() throws Exception {
    assertThat(JaasParser.inline("M required user_$ConnectionString=\"a=b;c\";").options())
        .isEqualTo(Map.of("user_$ConnectionString", "a=b;c"));
    assertThatThrownBy(() -> JaasParser.inline("M required; N required;"))
        .hasMessageContaining("nothing after");
  }

  private String write(String text) throws Exception {
    return Files.writeString(folder.resolve("jaas.conf"), text).toString();
  }
}
