package shop;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.messaging.handler.annotation.SendTo;

/** Answers each order with an invoice. */
@SpringBootApplication
public class ShopApplication {
  @KafkaListener(topics = "orders", groupId = "billing")
  @SendTo("invoices")
  String bill(String order) {
    return "invoice for " + order;
  }
}
