package dev.freshet.server.transaction;

import java.util.Map;
import org.apache.kafka.common.protocol.Errors;

/** Transactions by their transactional id; none if there is an error. */
public record Found(Errors error, Map<String, Transaction> transactions) {
  static Found failed(Errors error) {
    return new Found(error, Map.of());
  }
}
