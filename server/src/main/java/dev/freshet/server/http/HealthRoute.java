package dev.freshet.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Tells anybody whether the broker is ready for clients, and nothing else. */
public final class HealthRoute {
  private HealthRoute() {}

  public static Route of(BooleanSupplier ready) {
    return Route.of(
        "GET /health",
        Need.NOTHING,
        request -> {
          if (!ready.getAsBoolean()) {
            throw new HttpException(
                HttpResponseStatus.SERVICE_UNAVAILABLE,
                "The node is stopping, or is not in touch with its cluster.");
          }
          return Response.json(Map.of("status", "ready"));
        });
  }
}
