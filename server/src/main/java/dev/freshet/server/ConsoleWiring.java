package dev.freshet.server;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.Guard;
import dev.freshet.server.client.Peers;
import dev.freshet.server.console.Console;
import dev.freshet.server.console.ask.Letters;
import dev.freshet.server.console.ask.LocalBroker;
import dev.freshet.server.http.Route;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.server.security.acl.Operation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.EnvelopeRequestData;
import org.apache.kafka.common.message.EnvelopeResponseData;
import org.jspecify.annotations.Nullable;

/**
 * A broker's part in the console: its own, made when the first HTTP client comes, and the answers
 * that it gives to the consoles of other brokers. The monitor guards the former.
 */
final class ConsoleWiring implements AutoCloseable {
  private static final int THREADS = 4;

  private final LocalBroker node;
  private final @Nullable Supplier<Peers> peers;
  private final Clock clock;
  private final WorkerPool pool;
  private @Nullable Console console;

  ConsoleWiring(LocalBroker node, @Nullable Supplier<Peers> peers, Surroundings surroundings) {
    this.node = node;
    this.peers = peers;
    clock = surroundings.clock();
    pool = new WorkerPool("freshet-console", THREADS, surroundings.onFatal());
  }

  /**
   * Envelope, which carries the questions. Kafka's own APIs would need the brokers to have Read on
   * every topic and Describe on every group, and have no word for segments.
   */
  Api<EnvelopeRequestData> api() {
    return new Api<>(
        "Envelope",
        ApiTable.ENVELOPE_KEY,
        0,
        0,
        0,
        () -> new EnvelopeRequestData(),
        (call, request) -> {
          byte[] letter = new byte[request.requestData().remaining()];
          request.requestData().get(letter);
          return CompletableFuture.supplyAsync(() -> Letters.reply(node, letter), pool);
        },
        () ->
            Guard.<EnvelopeRequestData, EnvelopeResponseData>onCluster(
                Operation.CLUSTER_ACTION,
                (request, version, error) ->
                    new EnvelopeResponseData().setErrorCode(error.code())));
  }

  synchronized List<Route> routes() {
    console = new Console(node, peers, clock, pool);
    return console.routes();
  }

  @Override
  public synchronized void close() {
    if (console != null) {
      console.close();
    }
    pool.close();
  }
}
