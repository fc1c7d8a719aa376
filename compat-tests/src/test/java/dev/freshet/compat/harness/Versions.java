package dev.freshet.compat.harness;

import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.ApiKeys;

/** The versions that Kafka serves, for tests that run at each of them. */
public final class Versions {
  private Versions() {}

  public static IntStream of(ApiKeys api) {
    return IntStream.rangeClosed(api.oldestVersion(), api.latestVersion(false));
  }
}
