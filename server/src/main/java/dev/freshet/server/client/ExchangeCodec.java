package dev.freshet.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToMessageCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.ObjectSerializationCache;

/** Encodes requests and pairs each with its answer. The channel's event loop owns the state. */
final class ExchangeCodec extends MessageToMessageCodec<ByteBuf, Exchange> {
  private final String clientId;
  private final Queue<Exchange> unanswered = new ArrayDeque<>();
  private int nextCorrelationId;

  ExchangeCodec(String clientId) {
    super(ByteBuf.class, Exchange.class);
    this.clientId = clientId;
  }

  @Override
  protected void encode(ChannelHandlerContext context, Exchange exchange, List<Object> out) {
    var header =
        new RequestHeaderData()
            .setRequestApiKey(exchange.request().apiKey())
            .setRequestApiVersion(exchange.version())
            .setCorrelationId(nextCorrelationId)
            .setClientId(clientId);
    short headerVersion = (short) (exchange.isFlexible() ? 2 : 1);
    var cache = new ObjectSerializationCache();
    var bytes =
        ByteBuffer.allocate(
            header.size(cache, headerVersion) + exchange.request().size(cache, exchange.version()));
    var writer = new ByteBufferAccessor(bytes);
    header.write(writer, cache, headerVersion);
    exchange.request().write(writer, cache, exchange.version());
    out.add(Unpooled.wrappedBuffer(bytes.flip()));
    unanswered.add(exchange);
    nextCorrelationId++;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf frame, List<Object> out)
      throws IOException {
    Exchange exchange = unanswered.peek();
    if (exchange == null) {
      throw new IOException("an answer came with no request");
    }
    // A copy, because the records in an answer alias the bytes that it was read from.
    var reader = new ByteBufferAccessor(ByteBuffer.wrap(ByteBufUtil.getBytes(frame)));
    boolean tagged =
        exchange.isFlexible() && !(exchange.response() instanceof ApiVersionsResponseData);
    short headerVersion = (short) (tagged ? 1 : 0);
    int correlationId = new ResponseHeaderData(reader, headerVersion).correlationId();
    if (correlationId != nextCorrelationId - unanswered.size()) {
      throw new IOException("an answer came for another request");
    }
    exchange.response().read(reader, exchange.version());
    unanswered.remove().answered().complete(null);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause.getCause() instanceof SSLException refusal) {
      failUnanswered(ClientSecurity.tlsFailure(refusal));
    } else {
      failUnanswered(
          cause instanceof IOException
              ? cause
              : new IOException("the answer is not in Kafka's protocol", cause));
    }
    var unused = context.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    failUnanswered(new IOException("the connection closed before the answer came"));
  }

  private void failUnanswered(Throwable cause) {
    while (!unanswered.isEmpty()) {
      unanswered.remove().answered().completeExceptionally(cause);
    }
  }
}
