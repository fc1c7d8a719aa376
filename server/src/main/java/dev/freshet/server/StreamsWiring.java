package dev.freshet.server;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.streams.StreamsApis;
import dev.freshet.server.group.StreamsGroupCoordinator;
import java.util.List;

/** Makes and connects the parts of streams groups. */
final class StreamsWiring {
  private final BrokerCore core;

  StreamsWiring(BrokerCore core) {
    this.core = core;
  }

  List<Api<?>> apis() {
    return StreamsApis.of(
        new StreamsGroupCoordinator(core.groups()), core.controller(), core.environment().clock());
  }
}
