package dev.freshet.testkit;

import static dev.freshet.testkit.Clients.send;
import static dev.freshet.testkit.Clients.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest {
  private static final User SHOP = User.named("shop").writes("orders");
  private static final User BILLING =
      User.named("billing").reads("ord*").joins("billing").writes("invoices");

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void usersMayDoOnlyWhatIsGranted(int nodes) throws Exception {
    try (var broker =
        Freshet.builder().nodes(nodes).topic("orders", 1).secure(SHOP, BILLING).start()) {
      broker.reset();
      Map<String, Object> billing = broker.clientProperties("billing");

      send(broker.clientProperties("shop"), "orders", "tea");
      send(broker.clientProperties(), "orders", "coffee");
      try (var consumer = Clients.consumer(billing, "billing", "orders")) {
        assertThat(Clients.poll(consumer, 2)).containsExactly("tea", "coffee");
      }

      assertThatThrownBy(() -> send(billing, "orders", "no"))
          .hasCauseInstanceOf(TopicAuthorizationException.class);
      try (var consumer = Clients.consumer(billing, "another", "orders")) {
        assertThatThrownBy(() -> Clients.poll(consumer, 1))
            .isInstanceOf(GroupAuthorizationException.class);
      }
    }
  }

  @Test
  void neitherTheAuthorityNorThePasswordOfAnotherBrokerWorks() {
    var builder = Freshet.builder().secure(SHOP);
    try (var broker = builder.start();
        var other = builder.start()) {
      Map.of(
              "ssl.truststore.certificates", SslAuthenticationException.class,
              "sasl.jaas.config", SaslAuthenticationException.class)
          .forEach(
              (key, failure) -> {
                Map<String, Object> mixed = broker.clientProperties("shop");
                mixed.put(key, other.clientProperties("shop").get(key));
                try (var admin = Admin.create(mixed)) {
                  assertThatThrownBy(admin.listTopics().names()::get).hasCauseInstanceOf(failure);
                }
              });
    }
  }

  @Test
  void aDataFolderTakesItsUsersAgain(@TempDir Path folder) throws Exception {
    var builder = Freshet.builder().dataFolder(folder).topic("orders", 1).secure(SHOP);
    builder.start().close();

    try (var broker = builder.start()) {
      send(broker.clientProperties("shop"), "orders", "tea");
      assertThat(stored(broker, "orders")).containsExactly("tea");
    }
  }

  @Test
  void mistakesAreNamed() {
    assertThatIllegalArgumentException().isThrownBy(() -> User.named("a\"b"));
    assertThatIllegalArgumentException().isThrownBy(() -> Freshet.builder().secure(SHOP, SHOP));
    assertThatIllegalArgumentException()
        .isThrownBy(Freshet.builder().secure(SHOP.may("EAT", "TOPIC", "orders"))::start)
        .withMessageContainingAll("EAT", "READ");
    try (var broker = Freshet.builder().secure(SHOP).start()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> broker.clientProperties("mallory"))
          .withMessageContaining("shop");
    }
  }
}
