package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.RawClient;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.ResponseHeader;

/** A blocking connection that reads answers into one direct buffer and copies none of them. */
final class Connection implements Closeable {
  private final SocketChannel channel;
  private ByteBuffer answer = ByteBuffer.allocateDirect(1024);

  Connection(InetSocketAddress address) throws IOException {
    channel = SocketChannel.open(address);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  /** Returns the request as it goes on the wire, its length first. */
  static byte[] frame(ApiMessage request, short version) {
    var header =
        new RequestHeaderData()
            .setRequestApiKey(request.apiKey())
            .setRequestApiVersion(version)
            .setClientId("benchmark");
    return RawClient.frame(header, request);
  }

  /** Fills in and returns {@code response}, whose records are valid until the next call. */
  <T extends ApiMessage> T call(ApiMessage request, short version, T response) throws IOException {
    channel.write(ByteBuffer.wrap(frame(request, version)));
    ByteBuffer bytes = read(read(Integer.BYTES).getInt());
    ResponseHeader.parse(bytes, ApiKeys.forId(request.apiKey()).responseHeaderVersion(version));
    response.read(new ByteBufferAccessor(bytes), version);
    return response;
  }

  SocketChannel channel() {
    return channel;
  }

  private ByteBuffer read(int sizeBytes) throws IOException {
    if (answer.capacity() < sizeBytes) {
      answer = ByteBuffer.allocateDirect(2 * sizeBytes);
    }
    answer.clear().limit(sizeBytes);
    while (answer.hasRemaining()) {
      if (channel.read(answer) < 0) {
        throw new EOFException("The broker closed the connection");
      }
    }
    return answer.flip();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
