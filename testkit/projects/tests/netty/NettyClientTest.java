package netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import common.Metadata;
import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.junit.WithFreshet;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class NettyClientTest {
  @Test
  @EnabledOnOs(OS.LINUX)
  @WithFreshet(nodes = 3)
  void theApplicationsNativeTransportTalksToTheBroker(Freshet cluster) throws Exception {
    var answer = new CompletableFuture<byte[]>();
    var reader =
        new SimpleChannelInboundHandler<ByteBuf>() {
          @Override
          protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
            answer.complete(ByteBufUtil.getBytes(frame));
          }
        };
    var loops = new EpollEventLoopGroup(1);
    try {
      var client = new Bootstrap().group(loops).channel(EpollSocketChannel.class).handler(reader);
      Channel channel = client.connect("127.0.0.1", cluster.node(1).port()).sync().channel();
      channel.pipeline().addFirst(new LengthFieldBasedFrameDecoder(1 << 20, 0, 4, 0, 4));

      channel.writeAndFlush(Unpooled.wrappedBuffer(Metadata.request()));

      assertEquals(3, Metadata.brokersIn(answer.get(60, SECONDS)));
    } finally {
      loops.shutdownGracefully(0, 0, SECONDS).sync();
    }
  }
}
