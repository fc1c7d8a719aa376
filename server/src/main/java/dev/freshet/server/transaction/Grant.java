package dev.freshet.server.transaction;

import dev.freshet.server.partition.Producer;
import org.apache.kafka.common.protocol.Errors;

/** The producer id and epoch with which a client goes on; both are -1 after an error. */
public record Grant(Errors error, Producer producer) {
  public static Grant of(Producer producer) {
    return new Grant(Errors.NONE, producer);
  }

  public static Grant failed(Errors error) {
    return new Grant(error, new Producer(-1, (short) -1));
  }
}
