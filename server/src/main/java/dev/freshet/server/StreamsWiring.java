package dev.freshet.server;

import dev.freshet.server.api.Api;
import java.util.List;

/** Makes and connects the parts of streams groups. */
final class StreamsWiring {
  final BrokerCore core;

  StreamsWiring(BrokerCore core) {
    this.core = core;
  }

  List<Api<?>> apis() {
    return List.of();
  }
}
