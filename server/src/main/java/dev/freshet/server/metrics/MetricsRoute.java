package dev.freshet.server.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.http.Need;
import dev.freshet.server.http.Request;
import dev.freshet.server.http.Response;
import dev.freshet.server.http.Route;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.Operation;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code GET /metrics}. Micrometer is loaded by the first scrape. Scrapes take turns on the
 * monitor, which bounds their memory.
 */
public final class MetricsRoute {
  private final Supplier<MetadataImage> image;
  private final BooleanSupplier ready;
  private final @Nullable Sources sources;
  private @Nullable Scraper scraper;

  private MetricsRoute(
      Supplier<MetadataImage> image, BooleanSupplier ready, @Nullable Sources sources) {
    this.image = image;
    this.ready = ready;
    this.sources = sources;
  }

  /** A node that is only a controller has no {@code sources}. */
  public static Route of(
      Supplier<MetadataImage> image, BooleanSupplier ready, @Nullable Sources sources) {
    return Route.of(
        "GET /metrics",
        Need.onCluster(Operation.DESCRIBE),
        new MetricsRoute(image, ready, sources)::answer);
  }

  private synchronized Response answer(Request request) {
    if (scraper == null) {
      scraper = new Scraper(image, ready, sources);
    }
    // Scrapers that gave up while they waited must not keep those after them waiting too.
    String text = request.isWanted() ? scraper.scrape(request.access()) : "";
    return new Response(
        HttpResponseStatus.OK, "text/plain; version=0.0.4; charset=utf-8", text.getBytes(UTF_8));
  }
}
