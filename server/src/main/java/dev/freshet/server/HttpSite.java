package dev.freshet.server;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.HttpSettings;
import dev.freshet.server.config.Listener;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.SecurityProtocol;
import dev.freshet.server.config.SslSettings;
import dev.freshet.server.console.Console;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.http.ControlRoutes;
import dev.freshet.server.http.Gate;
import dev.freshet.server.http.HealthRoute;
import dev.freshet.server.http.HttpServer;
import dev.freshet.server.http.Route;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metrics.MetricsRoute;
import dev.freshet.server.metrics.Sources;
import dev.freshet.server.security.acl.Authorizer;
import dev.freshet.server.security.tls.LiveTls;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts together what a node serves over HTTP, once its first client has come. */
final class HttpSite implements Supplier<HttpServer> {
  private final BrokerConfig config;
  private final Controller controller;
  private final @Nullable Sources metered;
  private final @Nullable Controls controls;
  private final @Nullable ConsoleWiring console;
  private final Logins logins;
  private final Authorizer authorizer;
  private final Surroundings surroundings;
  private final @Nullable LiveTls tls;

  HttpSite(
      @Nullable LiveTls tls,
      Controller controller,
      @Nullable Sources metered,
      @Nullable Controls controls,
      @Nullable ConsoleWiring console,
      Logins logins,
      Authorizer authorizer,
      Surroundings surroundings) {
    this.config = controller.image().brokerConfig();
    this.controller = controller;
    this.metered = metered;
    this.controls = controls;
    this.console = console;
    this.logins = logins;
    this.authorizer = authorizer;
    this.surroundings = surroundings;
    this.tls = tls;
  }

  @Override
  public HttpServer get() {
    return new HttpServer(
        routes(), ownNames(), gate(), surroundings.clock(), surroundings.onFatal());
  }

  private List<Route> routes() {
    boolean broker = config.cluster().isBroker();
    List<Route> routes = new ArrayList<>();
    var ready = new Readiness(controller);
    routes.add(HealthRoute.of(ready));
    routes.add(MetricsRoute.of(controller::image, ready, metered));
    if (broker && controls != null) {
      routes.addAll(ControlRoutes.of(controls));
    }
    routes.addAll(console == null ? List.of(Console.elsewhere()) : console.routes());
    return routes;
  }

  private List<String> ownNames() {
    List<String> names = new ArrayList<>(config.get(HttpSettings.ALLOWED_HOSTS));
    names.add(config.get(HttpSettings.LISTENER).orElseThrow().host());
    for (Listener listener : config.listeners()) {
      names.add(listener.advertisedHost());
    }
    return names;
  }

  private Gate gate() {
    List<ListenerConfig> guarded =
        config.listeners().stream()
            .map(listener -> config.ofListener(listener.name()))
            .filter(ListenerConfig::authenticates)
            .toList();
    return new Gate(
        guarded.isEmpty() ? null : logins::credentials,
        tls,
        certificateJudges(guarded),
        authorizer,
        surroundings.clock());
  }

  /** Settings that HTTP merely inherits must let in nobody whom the Kafka listeners refuse. */
  private List<LiveTls> certificateJudges(List<ListenerConfig> guarded) {
    ListenerConfig own = config.ofListener(HttpListener.NAME);
    List<LiveTls> judges = new ArrayList<>();
    if (tls != null
        && own.hasOwn(SslSettings.CLIENT_AUTH)
        && (own.hasOwn(SslSettings.TRUSTSTORE_LOCATION)
            || own.hasOwn(SslSettings.TRUSTSTORE_CERTIFICATES))) {
      judges.add(tls);
    }
    for (ListenerConfig listener : guarded) {
      if (listener.protocol() == SecurityProtocol.SSL) {
        try {
          judges.add(logins.certificates().of(listener.name()));
        } catch (ConfigException e) {
          throw new IllegalStateException("A listener is serving without its stores", e);
        }
      }
    }
    return judges;
  }
}
