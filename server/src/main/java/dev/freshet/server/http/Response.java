package dev.freshet.server.http;

import com.fasterxml.jackson.jr.ob.JSON;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** An answer, whole and in memory. It is sent once. */
public final class Response {
  private static final JSON WRITER = JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES);

  private final FullHttpResponse message;

  /** Browsers are told to neither keep it, guess its type, run it nor frame it. */
  public Response(HttpResponseStatus status, String contentType, byte[] body) {
    message =
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
    message
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, contentType)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
        .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
        .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'")
        .set("cross-origin-resource-policy", "same-origin")
        .set("x-content-type-options", "nosniff");
  }

  static Response json(HttpResponseStatus status, Object value) {
    try {
      return new Response(status, "application/json", WRITER.asBytes(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Of records, maps, lists, texts, numbers and nulls. */
  public static Response json(Object value) {
    return json(HttpResponseStatus.OK, value);
  }

  /** Sets headers, in place of any with their names. */
  public Response with(Map<String, List<String>> headers) {
    headers.forEach((name, values) -> message.headers().set(name, values));
    return this;
  }

  FullHttpResponse message() {
    return message;
  }
}
