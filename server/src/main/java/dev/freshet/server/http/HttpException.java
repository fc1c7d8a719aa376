package dev.freshet.server.http;

import dev.freshet.server.config.ConfigException;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;

/** Ends a request with an error whose message names the cause. */
public final class HttpException extends RuntimeException {
  private final transient HttpResponseStatus status;
  private final transient Map<String, List<String>> headers;

  public HttpException(HttpResponseStatus status, String message) {
    this(status, message, Map.of());
  }

  HttpException(HttpResponseStatus status, String message, Map<String, List<String>> headers) {
    super(message, null, false, false);
    this.status = status;
    this.headers = headers;
  }

  public static HttpException badRequest(String message) {
    return new HttpException(HttpResponseStatus.BAD_REQUEST, message);
  }

  /** A client's text, fit for a message. */
  public static String quoted(String text) {
    return "'" + ConfigException.printable(text) + "'";
  }

  Response toResponse() {
    return Response.json(status, Map.of("error", String.valueOf(getMessage()))).with(headers);
  }
}
