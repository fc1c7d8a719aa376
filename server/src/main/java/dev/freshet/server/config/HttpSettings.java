package dev.freshet.server.config;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The broker settings of the HTTP listener and the controls. {@link BrokerSettings} lists them. */
public final class HttpSettings {
  static final Table TABLE = new Table();

  public static final Setting<Boolean> CONTROLS =
      TABLE.add(
          "freshet.controls",
          Types.FLAG,
          false,
          "Whether tests may inject faults, move the clock and reset. It needs data folders that were created with it.");
  public static final Setting<Optional<Site>> LISTENER =
      TABLE.addOptional(
          "freshet.http.listener",
          new Sites(),
          "Where to serve HTTP, as `host:port`, or as `https://host:port` for TLS. An empty host is every interface.");
  public static final Setting<Boolean> PORT_FALLBACK =
      TABLE.add(
          "freshet.http.port.fallback",
          Types.FLAG,
          false,
          "Whether HTTP moves to any free port if its own is taken, instead of stopping the start. In a file, it does not hold for a listener that `--override` sets.");
  public static final Setting<List<String>> ALLOWED_HOSTS =
      TABLE.add(
          "freshet.http.allowed.hosts",
          Types.LIST,
          List.of(),
          "Further names under which the HTTP listener may be reached, such as `kafka.example.com` or `*.svc.cluster.local`.");

  /**
   * Where HTTP is served.
   *
   * @param host empty for every interface
   * @param port 0 for any free port
   */
  public record Site(boolean tls, String host, int port) {
    public String scheme() {
      return tls ? "https" : "http";
    }

    @Override
    public String toString() {
      return scheme() + "://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  private HttpSettings() {}

  private static final class Sites extends ValueType<Site> {
    Sites() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return "host:port, after http:// or https:// if you like";
    }

    @Override
    @Nullable Site read(String text) {
      Address address =
          Address.parse(text.replaceFirst("(?i)^https?://", "").replaceFirst("/$", ""));
      boolean tls = text.regionMatches(true, 0, "https://", 0, "https://".length());
      return address == null ? null : new Site(tls, address.host(), address.port());
    }
  }
}
