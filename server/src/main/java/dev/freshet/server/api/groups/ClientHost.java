package dev.freshet.server.api.groups;

import dev.freshet.server.api.Call;

/** Where a member is, as Kafka's tools expect to read it: a slash, and then its address. */
public final class ClientHost {
  private ClientHost() {}

  public static String of(Call call) {
    return "/" + call.peer().address().getAddress().getHostAddress();
  }
}
