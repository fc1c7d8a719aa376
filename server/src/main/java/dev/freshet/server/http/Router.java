package dev.freshet.server.http;

import dev.freshet.server.security.acl.Access;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Takes a request through the checks to its route. Any thread that may block can use it. */
final class Router {
  private final List<Route> routes;
  private final SiteRule site;
  private final Gate gate;

  Router(List<Route> routes, SiteRule site, Gate gate) {
    this.routes = List.copyOf(routes);
    this.site = site;
    this.gate = gate;
  }

  Response answer(Arrival arrival) {
    try {
      site.check(arrival);
      return route(arrival);
    } catch (HttpException e) {
      return e.toResponse();
    } catch (RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(Router.class).error("An HTTP request met a fault in the broker", e);
      return new HttpException(
              HttpResponseStatus.INTERNAL_SERVER_ERROR, "The broker failed. Its log has the cause.")
          .toResponse();
    }
  }

  private Response route(Arrival arrival) {
    Target target = Target.of(arrival.head().uri());
    String sent = arrival.head().method().name();
    String method = sent.equals("HEAD") ? "GET" : sent;
    List<String> otherMethods = new ArrayList<>();
    for (Route route : routes) {
      Map<String, String> values = route.match(target.segments());
      if (values != null && route.method().equals(method)) {
        Access access = route.need().login() ? gate.admit(arrival) : gate.anonymous(arrival);
        Request request = new Request(arrival, values, target.query(), access);
        route.need().check(request);
        requireKnown(target, route);
        return route.handler().apply(request);
      } else if (values != null) {
        otherMethods.add(route.method());
      }
    }
    gate.admit(arrival); // Strangers do not learn which routes there are.
    throw noRoute(String.join("/", target.segments()), otherMethods);
  }

  private static void requireKnown(Target target, Route route) {
    for (String name : target.query().keySet()) {
      if (!route.parameters().contains(name)) {
        throw HttpException.badRequest(
            "The parameter "
                + HttpException.quoted(name)
                + " is unknown. This takes "
                + (route.parameters().isEmpty() ? "none" : String.join(", ", route.parameters()))
                + ".");
      }
    }
  }

  private HttpException noRoute(String path, List<String> otherMethods) {
    if (!otherMethods.isEmpty()) {
      return new HttpException(
          HttpResponseStatus.METHOD_NOT_ALLOWED,
          "For this path, use " + String.join(" or ", otherMethods) + ".",
          Map.of("allow", List.of(String.join(", ", otherMethods))));
    }
    boolean off =
        path.startsWith("/controls/")
            && routes.stream().noneMatch(route -> route.path().startsWith("/controls/"));
    return new HttpException(
        HttpResponseStatus.NOT_FOUND,
        off
            ? "The controls are off. Set freshet.controls=true."
            : "There is nothing at " + HttpException.quoted(path) + ".");
  }

  /** A request's path and query, decoded. */
  private record Target(List<String> segments, Map<String, List<String>> query) {
    static Target of(String uri) {
      try {
        QueryStringDecoder whole =
            QueryStringDecoder.builder().semicolonIsNormalChar(true).build(uri);
        // Segment by segment, since a group's id can hold a slash.
        return new Target(
            Stream.of(whole.rawPath().split("/", -1))
                .map(segment -> new QueryStringDecoder(segment).path())
                .toList(),
            whole.parameters());
      } catch (IllegalArgumentException e) {
        throw HttpException.badRequest(
            "The URL has a percent sign that is not followed by two hex digits.");
      }
    }
  }
}
