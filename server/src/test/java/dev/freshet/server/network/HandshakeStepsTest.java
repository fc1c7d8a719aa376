package dev.freshet.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HandshakeStepsTest {
  private final Queue<Runnable> queued = new ArrayDeque<>();
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final HandshakeSteps steps = new HandshakeSteps(channel, queued::add);
  private int reads;

  HandshakeStepsTest() {
    var socket =
        new ChannelOutboundHandlerAdapter() {
          @Override
          public void read(ChannelHandlerContext context) {
            reads++;
          }
        };
    channel.pipeline().addLast(socket, steps);
  }

  @AfterEach
  void close() {
    channel.finishAndReleaseAll();
  }

  @Test
  void aClientThatKeepsSendingWhileItsHelloWaitsIsNotRead() throws Exception {
    SSLEngine client = engine(true);
    var hello = ByteBuffer.allocate(client.getSession().getPacketBufferSize());
    client.wrap(ByteBuffer.allocate(0), hello);
    channel.pipeline().addLast(new SslHandler(engine(false), steps));
    channel.writeInbound(Unpooled.wrappedBuffer(hello.flip()));
    assertThat(queued).hasSize(1);
    reads = 0;

    channel.writeInbound(Unpooled.wrappedBuffer(new byte[1000]));

    assertThat(reads).isZero();
    assertThat(channel.config().isAutoRead()).isFalse();
  }

  @Test
  void readingGoesOnAfterTheStep() {
    steps.execute(() -> {});
    channel.writeInbound(Unpooled.wrappedBuffer(new byte[1]));
    assertThat(reads).isZero();

    queued.remove().run();
    channel.runPendingTasks();

    assertThat(reads).isPositive();
    assertThat(channel.config().isAutoRead()).isTrue();
  }

  @Test
  void nothingIsComputedForAClientThatHasGone() {
    var computed = new boolean[1];
    steps.execute(() -> computed[0] = true);

    channel.finishAndReleaseAll();
    queued.remove().run();

    assertThat(computed[0]).isFalse();
  }

  private static SSLEngine engine(boolean ofClient) throws Exception {
    SSLEngine engine = SSLContext.getDefault().createSSLEngine();
    engine.setUseClientMode(ofClient);
    return engine;
  }
}
