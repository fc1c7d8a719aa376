package dev.freshet.server.quorum;

import dev.freshet.server.runtime.RareLog;
import org.apache.ratis.thirdparty.io.netty.buffer.ByteBuf;
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;

/**
 * Sits on a listening socket with TLS, and logs each peer that opens without, which gRPC drops
 * without a word.
 */
final class PlaintextWatch extends ChannelInboundHandlerAdapter {
  private static final byte TLS_HANDSHAKE = 0x16;

  private final RareLog log;

  PlaintextWatch(RareLog log) {
    this.log = log;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object accepted) {
    ((Channel) accepted).pipeline().addFirst(new FirstByte());
    context.fireChannelRead(accepted);
  }

  private final class FirstByte extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
      ByteBuf bytes = (ByteBuf) read;
      if (bytes.getByte(bytes.readerIndex()) != TLS_HANDSHAKE) {
        log.warn(
            "The controller listener refused "
                + context.channel().remoteAddress()
                + ": it speaks plaintext, and this listener needs TLS");
      }
      context.pipeline().remove(this);
      context.fireChannelRead(read);
    }
  }
}
