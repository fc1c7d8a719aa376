package shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.Freshet;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.core.KafkaTemplate;

@SpringBootTest(properties = "spring.kafka.consumer.auto-offset-reset=earliest")
@Import(FreshetConfiguration.class)
class BillingTest {
  @Autowired Freshet broker;
  @Autowired KafkaTemplate<String, String> kafka;

  @Test
  void anOrderIsBilled() {
    kafka.send("orders", "tea");

    var invoices = broker.awaitRecords("invoices", 1);
    assertThat(invoices.get(0).value()).isEqualTo("invoice for tea");
  }
}
