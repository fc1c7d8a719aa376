package dev.freshet.server.quorum;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** The leader's answer to a request that changes who belongs. */
public record Verdict(Errors error, String message) {
  static final Verdict DONE = new Verdict(Errors.NONE, "");

  static Verdict read(In in) {
    return new Verdict(Errors.forCode((short) in.int32()), in.text());
  }

  CompletableFuture<byte[]> reply() {
    return CompletableFuture.completedFuture(new Out().int32(error.code()).text(message).toBytes());
  }
}
