package shop;

import dev.freshet.testkit.Freshet;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.DynamicPropertyRegistrar;

@TestConfiguration(proxyBeanMethods = false)
class FreshetConfiguration {
  @Bean
  Freshet freshet() {
    return Freshet.builder().topic("orders", 3).topic("invoices", 1).start();
  }

  @Bean
  DynamicPropertyRegistrar kafkaProperties(Freshet broker) {
    return properties -> properties.add("spring.kafka.bootstrap-servers", broker::bootstrapServers);
  }
}
