package dev.freshet.server.console;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.http.HttpException;
import dev.freshet.server.http.Need;
import dev.freshet.server.http.Request;
import dev.freshet.server.http.Response;
import dev.freshet.server.http.Route;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Serves the files of the front end, and of its libraries, from the class path. */
final class Pages {
  private static final String OWN = "dev/freshet/server/console/";
  private static final String PREACT = "META-INF/resources/webjars/preact/10.26.4/";
  private static final String UPLOT = "META-INF/resources/webjars/uplot/1.6.30/";
  private static final Map<String, String> LIBRARIES =
      Map.of(
          "preact.js", PREACT + "dist/preact.umd.js",
          "hooks.js", PREACT + "hooks/dist/hooks.umd.js",
          "htm.js", "META-INF/resources/_static/htm/3.1.1/dist/htm.umd.js",
          "uplot.js", UPLOT + "dist/uPlot.iife.min.js",
          "uplot.css", UPLOT + "dist/uPlot.min.css");

  private static final Pattern FILE = Pattern.compile("[a-z-]+\\.(js|css|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml");

  /** Trusted Types, with no policy allowed, make the browser refuse any string as markup. */
  private static final Map<String, List<String>> RULES =
      Map.of(
          "content-security-policy",
          List.of(
              "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
                  + " connect-src 'self'; base-uri 'none'; form-action 'none';"
                  + " frame-ancestors 'none'; require-trusted-types-for 'script';"
                  + " trusted-types 'none'"),
          "cross-origin-opener-policy",
          List.of("same-origin"));

  private Pages() {}

  static List<Route> routes() {
    return List.of(
        Route.of("GET /", Need.LOGIN, request -> serve(OWN + "index.html").with(RULES)),
        Route.of("GET /console/{file}", Need.LOGIN, Pages::file));
  }

  private static Response file(Request request) {
    String name = request.path("file");
    if (!FILE.matcher(name).matches()) {
      throw missing();
    }
    return serve(LIBRARIES.getOrDefault(name, OWN + name));
  }

  private static Response serve(String resource) {
    try (InputStream bytes = Pages.class.getClassLoader().getResourceAsStream(resource)) {
      if (bytes == null) {
        throw missing();
      }
      String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1));
      return new Response(HttpResponseStatus.OK, requireNonNull(type), bytes.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static HttpException missing() {
    return new HttpException(HttpResponseStatus.NOT_FOUND, "The console has no such file.");
  }
}
