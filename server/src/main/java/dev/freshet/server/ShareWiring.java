package dev.freshet.server;

import dev.freshet.server.api.Api;
import java.util.List;

/** Makes and connects the parts of share groups. */
final class ShareWiring {
  final BrokerCore core;

  ShareWiring(BrokerCore core) {
    this.core = core;
  }

  List<Api<?>> apis() {
    return List.of();
  }
}
