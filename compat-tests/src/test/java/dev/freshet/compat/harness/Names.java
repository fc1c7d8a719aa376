package dev.freshet.compat.harness;

import java.util.UUID;

/** Names for topics and groups that no other test on the shared broker uses. */
public final class Names {
  private Names() {}

  public static String unique(String prefix) {
    return prefix + "-" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
  }
}
