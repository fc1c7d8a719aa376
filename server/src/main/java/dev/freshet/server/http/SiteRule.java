package dev.freshet.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.NetUtil;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps web pages from using their visitor's browser against the broker. A page can send a request
 * across sites, which the browser marks, or point its own domain name at the broker's address,
 * which shows in the Host header. Only a name in the public DNS serves for that, so addresses and
 * names without a dot pass, as do all ports, which containers map at will.
 */
final class SiteRule {
  private static final List<String> LOCAL_NAMES =
      List.of(
          "*.localhost",
          "host.docker.internal",
          "host.containers.internal",
          "host.testcontainers.internal");

  /** A request of the site's own pages, or one that the user typed. */
  private static final Set<String> OWN_SITE = Set.of("same-origin", "none");

  private final List<String> names;

  /** A name that starts with an asterisk stands for all that end as it does. */
  SiteRule(Collection<String> ownNames) {
    names = Stream.concat(LOCAL_NAMES.stream(), ownNames.stream()).map(SiteRule::lower).toList();
  }

  void check(Arrival request) {
    List<String> authorities = request.head().headers().getAll("host");
    if (authorities.size() > 1) {
      throw HttpException.badRequest("The request has more than one Host header.");
    }
    // Browsers always send one; the simplest health checks do not.
    String authority = authorities.isEmpty() ? "" : lower(authorities.get(0));
    String host = authority.replaceFirst(":[0-9]*$", "");
    if (!isOwn(host)) {
      throw forbidden(
          "The host name "
              + HttpException.quoted(host)
              + " is not known to be this broker's. If it is, add it to freshet.http.allowed.hosts.");
    }
    if (followsALink(request)) {
      return;
    }
    String origin = request.header("origin");
    String site = request.header("sec-fetch-site");
    if ((origin != null && !lower(origin).replaceFirst("^https?://", "").equals(authority))
        || (site != null && !OWN_SITE.contains(site))) {
      throw forbidden("Requests from the pages of another site are refused.");
    }
  }

  /** To the console's page, which holds no data, and which the linking site cannot read. */
  private static boolean followsALink(Arrival request) {
    return request.head().method().name().equals("GET")
        && request.head().uri().equals("/")
        && "navigate".equals(request.header("sec-fetch-mode"))
        && "document".equals(request.header("sec-fetch-dest"));
  }

  private boolean isOwn(String host) {
    return !host.contains(".")
        || NetUtil.isValidIpV4Address(host)
        || NetUtil.isValidIpV6Address(host)
        || names.stream()
            .anyMatch(
                name ->
                    name.startsWith("*") ? host.endsWith(name.substring(1)) : host.equals(name));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static HttpException forbidden(String message) {
    return new HttpException(HttpResponseStatus.FORBIDDEN, message);
  }
}
