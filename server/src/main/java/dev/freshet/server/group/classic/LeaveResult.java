package dev.freshet.server.group.classic;

import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** The outcome for a request as a whole and, if that is no error, for each member in its order. */
public record LeaveResult(Errors error, List<Errors> memberErrors) {
  public static LeaveResult failed(Errors error) {
    return new LeaveResult(error, List.of());
  }
}
