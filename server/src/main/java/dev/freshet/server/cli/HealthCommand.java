package dev.freshet.server.cli;

import dev.freshet.server.client.ClientSecurity;
import dev.freshet.server.config.Address;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ConfigFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;

/** {@code freshet health}: succeeds only if a broker answers a Kafka request in time. */
final class HealthCommand {
  private static final String ADDRESS = "--bootstrap-server";
  private static final String TIMEOUT = "--timeout-ms";
  private static final String CLIENT_FILE = "--command-config";
  private static final int MAX_PORT = 65_535;

  private HealthCommand() {}

  static int run(List<String> words) throws UsageException, ConfigException {
    Arguments arguments = Arguments.parse(words, Set.of(ADDRESS, TIMEOUT, CLIENT_FILE));
    String timeoutMs = arguments.options().getOrDefault(TIMEOUT, "5000");
    Duration timeout = Duration.ofMillis(number(TIMEOUT, timeoutMs, Integer.MAX_VALUE));
    InetSocketAddress address = address(arguments);
    String where = address.getHostString() + " port " + address.getPort();
    try {
      if (!arguments.options().containsKey(ADDRESS)
          && !arguments.brokerConfig().cluster().isBroker()) {
        knock(address, timeout);
        System.out.println("The controller at " + where + " accepts connections.");
        return Main.SUCCESS;
      }
      try (var client = BlockingClient.connect(address, security(arguments), timeout)) {
        ask(client);
      }
      System.out.println("The broker at " + where + " answers.");
      return Main.SUCCESS;
    } catch (IOException e) {
      Main.complain("No broker answers at " + where + ": " + e.getMessage() + ".");
      return Main.FAILURE;
    }
  }

  /** A node that is only a controller serves no Kafka request. */
  private static void knock(InetSocketAddress address, Duration timeout) throws IOException {
    try (var socket = new Socket()) {
      socket.connect(address, (int) timeout.toMillis());
    }
  }

  private static ClientSecurity security(Arguments arguments) throws ConfigException {
    String clientFile = arguments.options().get(CLIENT_FILE);
    if (clientFile != null) {
      return ClientSecurity.ofProperties(ConfigFile.read(Path.of(clientFile)));
    }
    if (arguments.options().containsKey(ADDRESS)) {
      return ClientSecurity.NONE;
    }
    BrokerConfig broker = arguments.brokerConfig();
    return ClientSecurity.toProbe(broker.ofListener(broker.listeners().get(0).name()));
  }

  /** ApiVersions is the one request that a broker answers before a login. */
  static void ask(BlockingClient client) throws IOException {
    var request =
        new ApiVersionsRequestData().setClientSoftwareName("freshet").setClientSoftwareVersion("1");
    BlockingClient.check(client.call(request, 3, new ApiVersionsResponseData()).errorCode());
  }

  static InetSocketAddress address(Arguments arguments) throws UsageException, ConfigException {
    String given = arguments.options().get(ADDRESS);
    if (given == null) {
      BrokerConfig config = arguments.brokerConfig();
      if (!config.cluster().isBroker()) {
        Address controller = config.cluster().controllerBindAddress();
        return addressOf(controller.host(), controller.port());
      }
      return addressOf(config.listeners().get(0).host(), config.listeners().get(0).port());
    }
    if (arguments.file() != null || !arguments.overrides().isEmpty()) {
      throw new UsageException(ADDRESS + " takes the place of FILE and --override.");
    }
    int colon = given.lastIndexOf(':');
    if (colon <= 0) {
      throw new UsageException(ADDRESS + " needs HOST:PORT, not '" + given + "'.");
    }
    int port = number("The port", given.substring(colon + 1), MAX_PORT);
    return new InetSocketAddress(given.substring(0, colon), port);
  }

  /** Where the broker binds, since what it advertises may not be reachable from its own host. */
  private static InetSocketAddress addressOf(String host, int port) throws UsageException {
    if (port == 0) {
      throw new UsageException("The listener takes any free port, so give " + ADDRESS + ".");
    }
    var bound = host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
    return !bound.isUnresolved() && bound.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(InetAddress.getLoopbackAddress(), port)
        : bound;
  }

  private static int number(String name, String text, int max) throws UsageException {
    long value = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : 0;
    if (value < 1 || value > max) {
      throw new UsageException(name + " must be from 1 to " + max + ", not '" + text + "'.");
    }
    return (int) value;
  }
}
