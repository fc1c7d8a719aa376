package dev.freshet.server.http;

import io.netty.handler.codec.http.HttpRequest;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * A request as it came over its connection, before any check.
 *
 * @param tls null on a plain connection
 * @param connected whether the client is still there
 */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
record Arrival(
    HttpRequest head,
    byte[] body,
    InetSocketAddress from,
    @Nullable SSLSession tls,
    BooleanSupplier connected) {

  @Nullable String header(String name) {
    return head.headers().get(name);
  }
}
