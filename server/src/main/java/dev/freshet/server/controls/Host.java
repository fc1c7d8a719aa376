package dev.freshet.server.controls;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.runtime.Clock;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;

/** What the controls need of a broker beyond its {@link Node}. */
public interface Host {
  Node node();

  /** Its own clock, which the controls do not move. */
  Clock clock();

  /** The rows of its table of APIs. */
  List<Api<?>> apis();

  /** The topics that it creates at its start. */
  List<NewTopic> initialTopics();

  /** Blocks until it has noticed the connections that were closed just now. */
  void settleConnections();

  /** The remote ends of its connections. */
  Set<InetSocketAddress> clientAddresses();

  /** Keeps how far the clock is ahead with the data, for the next start. Blocks. */
  void storeAheadMs(long aheadMs) throws IOException;
}
