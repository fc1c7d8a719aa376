package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.freshet.server.Broker;
import dev.freshet.server.controls.Lab;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** An HTTP connection that sends exactly what it is given, which the JDK's client will not. */
public final class RawHttp implements AutoCloseable {
  /** An answer; its head is in lower case. */
  public record Answer(int status, String head, String body) {
    public Map<String, Object> json() throws IOException {
      return JSON.std.mapFrom(body);
    }

    public String error() throws IOException {
      return (String) json().get("error");
    }
  }

  private final Socket socket;

  RawHttp(Broker broker) throws IOException {
    this(
        new Socket(InetAddress.getLoopbackAddress(), broker.httpAddress().orElseThrow().getPort()));
  }

  RawHttp(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout((int) Lab.PATIENCE.toMillis());
  }

  /** One request, such as {@code GET /health}, on a connection of its own. */
  public static Answer call(Broker broker, String request, String body, String... headers)
      throws IOException {
    try (RawHttp connection = new RawHttp(broker)) {
      return connection.request(request, body, headers).answer();
    }
  }

  public static Answer call(Broker broker, String request) throws IOException {
    return call(broker, request, "");
  }

  RawHttp request(String request, String body, String... headers) throws IOException {
    List<String> lines = new ArrayList<>(List.of(request + " HTTP/1.1"));
    lines.addAll(List.of(headers));
    if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
      lines.add("Host: localhost");
    }
    lines.add("Content-Length: " + body.getBytes(UTF_8).length);
    return send(String.join("\r\n", lines) + "\r\n\r\n" + body);
  }

  RawHttp send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return this;
  }

  Answer answer() throws IOException {
    InputStream in = socket.getInputStream();
    var bytes = new ByteArrayOutputStream();
    while (!bytes.toString(UTF_8).endsWith("\r\n\r\n")) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      bytes.write(next);
    }
    String head = bytes.toString(UTF_8).toLowerCase(Locale.ROOT);
    var length = Pattern.compile("content-length: (\\d+)").matcher(head);
    byte[] body = in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
    return new Answer(Integer.parseInt(head.substring(9, 12)), head, new String(body, UTF_8));
  }

  /** Blocks until the server sends something or closes. */
  boolean isClosedByServer() throws IOException {
    return socket.getInputStream().read() < 0;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
