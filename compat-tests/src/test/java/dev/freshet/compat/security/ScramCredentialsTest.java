package dev.freshet.compat.security;

import static dev.freshet.compat.security.Sasl.SCRAM;
import static org.apache.kafka.common.protocol.Errors.DUPLICATE_RESOURCE;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.RESOURCE_NOT_FOUND;
import static org.apache.kafka.common.protocol.Errors.UNACCEPTABLE_CREDENTIAL;
import static org.apache.kafka.common.protocol.Errors.UNSUPPORTED_SASL_MECHANISM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData.UserName;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScramCredentialsTest {
  @AutoClose
  private final SecuredBroker broker =
      new SecuredBroker()
          .listener(
              "sasl",
              "SASL_PLAINTEXT",
              Map.of(
                  "sasl.enabled.mechanisms",
                  SCRAM,
                  "scram-sha-256.sasl.jaas.config",
                  Sasl.module(SCRAM, "")));

  @Test
  void kafkaConfigsManagesUsersAndEachMistakeHasItsError() {
    broker.process.start();

    Finished.run(
            Checkout.java(
                List.of("-XX:TieredStopAtLevel=1"),
                "org.apache.kafka.tools.ConfigCommand",
                "--bootstrap-server=" + broker.process.bootstrap(),
                "--alter",
                "--user=a=b,c",
                "--add-config=SCRAM-SHA-256=[iterations=8192,password=secret]"),
            "")
        .assertSuccess();

    Eventually.holds(() -> assertThat(describe().results()).hasSize(1));
    assertThat(describe().results().get(0).credentialInfos().get(0).iterations()).isEqualTo(8192);
    Eventually.holds(() -> assertThat(logsIn("a=b,c", "secret")).isTrue());
    assertThat(describe("a=b,c", "twice", "twice", "nobody").results())
        .extracting(result -> Errors.forCode(result.errorCode()))
        .containsExactlyInAnyOrder(NONE, DUPLICATE_RESOURCE, RESOURCE_NOT_FOUND);
    assertThat(
            alter(
                List.of(deletion("nobody"), deletion("a=b,c")),
                upsertion("", 1, 4096),
                upsertion("few", 1, 4095),
                upsertion("many", 1, 16_385),
                upsertion("odd", 3, 4096),
                upsertion("twice", 1, 4096),
                upsertion("twice", 2, 4096),
                upsertion("fine", 2, 16_384)))
        .isEqualTo(
            Map.of(
                "nobody", RESOURCE_NOT_FOUND,
                "a=b,c", NONE,
                "", UNACCEPTABLE_CREDENTIAL,
                "few", UNACCEPTABLE_CREDENTIAL,
                "many", UNACCEPTABLE_CREDENTIAL,
                "odd", UNSUPPORTED_SASL_MECHANISM,
                "twice", DUPLICATE_RESOURCE,
                "fine", NONE));
    Eventually.holds(() -> assertThat(logsIn("a=b,c", "secret")).isFalse());
  }

  @Test
  @FreshetOnly
  void theFirstUsersAreMadeOnceAndNeverComeBack() {
    broker.process.set("freshet.scram.first.users", SCRAM + "=[name=admin,password=\"a,b]\"]");
    broker.process.start();
    assertThat(logsIn("admin", "a,b]")).isTrue();

    Sasl.setScramPassword(broker.process, SCRAM, "admin", "changed");
    broker.process.kill();
    broker.process.start();
    assertThat(logsIn("admin", "a,b]")).isFalse();
    assertThat(logsIn("admin", "changed")).isTrue();

    assertThat(alter(List.of(deletion("admin")))).containsValue(NONE);
    broker.process.stop();
    broker.process.start();
    assertThat(describe().results()).isEmpty();
  }

  private boolean logsIn(String user, String password) {
    return broker.failureOf("sasl", Sasl.config("SASL_PLAINTEXT", SCRAM, user, password)) == null;
  }

  private DescribeUserScramCredentialsResponseData describe(String... users) {
    var names = Stream.of(users).map(user -> new UserName().setName(user)).toList();
    try (var client = broker.process.connect()) {
      return client.call(new DescribeUserScramCredentialsRequestData().setUsers(names), 0);
    }
  }

  private Map<String, Errors> alter(
      List<ScramCredentialDeletion> deletions, ScramCredentialUpsertion... upsertions) {
    var request = new AlterUserScramCredentialsRequestData().setDeletions(deletions);
    try (var client = broker.process.connect()) {
      AlterUserScramCredentialsResponseData answer =
          client.call(request.setUpsertions(List.of(upsertions)), 0);
      return answer.results().stream()
          .collect(Collectors.toMap(each -> each.user(), each -> Errors.forCode(each.errorCode())));
    }
  }

  private static ScramCredentialDeletion deletion(String user) {
    return new ScramCredentialDeletion().setName(user).setMechanism((byte) 1);
  }

  private static ScramCredentialUpsertion upsertion(String user, int mechanism, int iterations) {
    return new ScramCredentialUpsertion()
        .setName(user)
        .setMechanism((byte) mechanism)
        .setIterations(iterations)
        .setSalt(new byte[16])
        .setSaltedPassword(new byte[32]);
  }
}
