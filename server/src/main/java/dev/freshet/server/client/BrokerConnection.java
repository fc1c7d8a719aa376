package dev.freshet.server.client;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * One connection to a broker, on which requests may be pipelined. It speaks only flexible versions,
 * those with tagged fields, and sets no deadlines: the caller waits as long as it likes, then
 * closes. Safe for any thread.
 */
public final class BrokerConnection implements AutoCloseable {
  private static final int MAX_RESPONSE_BYTES = 100 * 1024 * 1024;
  private static final int LOGIN_SECONDS = 30;

  private final Channel channel;

  private BrokerConnection(Channel channel) {
    this.channel = channel;
  }

  /** Connects to a listener without TLS or SASL. */
  public static CompletableFuture<BrokerConnection> open(
      EventLoopGroup eventLoops, InetSocketAddress address, String clientId) {
    return open(eventLoops, address, clientId, ClientSecurity.NONE);
  }

  /** Connects and logs in on one of {@code eventLoops}, which must be of Netty's NIO transport. */
  public static CompletableFuture<BrokerConnection> open(
      EventLoopGroup eventLoops,
      InetSocketAddress address,
      String clientId,
      ClientSecurity security) {
    ChannelFuture connecting =
        new Bootstrap()
            .group(eventLoops)
            .channel(NioSocketChannel.class)
            // What was given up on must not be delivered when a broken link heals, seconds later.
            .option(ChannelOption.SO_LINGER, 0)
            .handler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(
                            new LengthFieldPrepender(Integer.BYTES),
                            new LengthFieldBasedFrameDecoder(
                                MAX_RESPONSE_BYTES, 0, Integer.BYTES, 0, Integer.BYTES),
                            new ExchangeCodec(clientId));
                  }
                })
            .connect(address);
    var opened = new CompletableFuture<BrokerConnection>();
    connecting.addListener(
        result -> {
          if (result.isSuccess()) {
            secure(connecting.channel(), address, security, opened);
          } else {
            opened.completeExceptionally(result.cause());
          }
        });
    return opened;
  }

  /** A caller who gives up cannot close what it has not got yet, so this much has a deadline. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in `opened`.
  private static void secure(
      Channel channel,
      InetSocketAddress address,
      ClientSecurity security,
      CompletableFuture<BrokerConnection> opened) {
    var deadline =
        channel.eventLoop().schedule(() -> channel.close(), LOGIN_SECONDS, TimeUnit.SECONDS);
    security
        .secure(channel, address)
        .whenComplete(
            (secured, failure) -> {
              deadline.cancel(false);
              if (failure == null) {
                opened.complete(new BrokerConnection(channel));
              } else {
                channel.close();
                opened.completeExceptionally(failure);
              }
            });
  }

  /**
   * Sends {@code request} and reads the answer into the empty message {@code response}. The future
   * fails if the connection does; an error code in the answer is the caller's to check.
   */
  public <T extends ApiMessage> CompletableFuture<T> send(
      ApiMessage request, int version, T response) {
    return Exchange.send(channel, request, version, response);
  }

  boolean isOpen() {
    return channel.isActive();
  }

  /** Fails the requests that are still unanswered. */
  @Override
  public void close() {
    var unused = channel.close();
  }
}
