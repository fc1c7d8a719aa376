package dev.freshet.server.cli.tools;

import dev.freshet.server.client.BrokerAddress;
import dev.freshet.server.client.ClientSecurity;
import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.Dialer;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ConfigFile;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** One run of a tool: its flags, streams and client settings, and its connections. */
final class Session implements AutoCloseable {
  static final String HELP =
      """
        --bootstrap-server HOST:PORT      Brokers to start from, with commas between them.
        --command-config FILE             The client's properties, such as those of TLS and SASL.
        --help                            Print this text.
      """;

  private final Flags flags;
  private final Terminal terminal;
  private final Options settings;
  private final Set<String> givenAsFlags;
  private final EventLoopGroup eventLoop =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

  Session(Flags flags, Terminal terminal) throws Misuse, ConfigException {
    this.flags = flags;
    this.terminal = terminal;
    Map<String, String> all = new HashMap<>();
    for (String flag : List.of("--producer.config", "--consumer.config", "--command-config")) {
      for (String file : flags.all(flag)) {
        all.putAll(ConfigFile.read(Path.of(file)));
      }
    }
    var pairs = flags.pairs("--producer-property", "--consumer-property", "--command-property");
    all.putAll(pairs);
    settings = new Options(all);
    givenAsFlags = pairs.keySet();
  }

  Flags flags() {
    return flags;
  }

  Terminal terminal() {
    return terminal;
  }

  /** A tool takes those that are its own before it calls {@link #connect}. */
  Options settings() {
    return settings;
  }

  /** Makes the client, which {@code default.api.timeout.ms} can give another timeout. */
  ClusterClient connect(String defaultClientId, long defaultTimeoutMs)
      throws Misuse, ConfigException {
    return connect(flags.required("--bootstrap-server"), defaultClientId, defaultTimeoutMs);
  }

  ClusterClient connect(String servers, String defaultClientId, long defaultTimeoutMs)
      throws Misuse, ConfigException {
    List<BrokerAddress> bootstrap = new ArrayList<>();
    for (String server : servers.split(",", 0)) {
      BrokerAddress address = BrokerAddress.parse(server);
      if (address == null) {
        throw new Misuse("--bootstrap-server needs HOST:PORT, not '" + server + "'.");
      }
      bootstrap.add(address);
    }
    if (bootstrap.isEmpty()) {
      throw new Misuse("--bootstrap-server needs HOST:PORT.");
    }
    settings.takeIfSet("bootstrap.servers"); // The flag wins, as in Kafka.
    String clientId = settings.take("client.id", defaultClientId);
    String timeoutKey = "default.api.timeout.ms";
    String timeoutMs = settings.take(timeoutKey, Long.toString(defaultTimeoutMs));
    var timeout = Duration.ofMillis(Flags.toNumber(timeoutKey, timeoutMs, 1, Integer.MAX_VALUE));
    var security =
        ClientSecurity.ofProperties(settings.takeAll("security.protocol", "ssl.", "sasl."));
    Dialer dialer = new Dialer(eventLoop, Runnable::run, security);
    reportUntaken();
    return new ClusterClient(dialer, bootstrap, clientId, timeout);
  }

  /** A file is often shared with other clients, so what it holds beyond our needs is no error. */
  private void reportUntaken() throws Misuse {
    Options.refuse(settings.untaken().stream().filter(givenAsFlags::contains).toList());
    if (!settings.untaken().isEmpty()) {
      terminal.complain("Ignoring the properties " + String.join(", ", settings.untaken()) + ".");
    }
  }

  /** Closes every connection too. */
  @Override
  public void close() {
    eventLoop.shutdownGracefully(0, 0, TimeUnit.MILLISECONDS).awaitUninterruptibly();
  }
}
