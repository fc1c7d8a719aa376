package dev.freshet.server.network;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.Executor;

/**
 * Has workers do the costly steps of one connection's TLS handshake. It stands before Netty's TLS
 * handler, which would gather any amount of input while a step waits, and asks for more even when
 * told not to read. The connection's event loop owns it.
 */
final class HandshakeSteps extends ChannelDuplexHandler implements Executor {
  private final Channel channel;
  private final Executor workers;
  private int unfinished;
  private boolean holdsInput;

  HandshakeSteps(Channel channel, Executor workers) {
    this.channel = channel;
    this.workers = workers;
  }

  /** A step whose client has gone is dropped, since no limit on connections counts it any more. */
  @Override
  public void execute(Runnable step) {
    unfinished++;
    workers.execute(
        () -> {
          if (channel.isActive()) {
            step.run();
            new LoopExecutor(channel.eventLoop()).execute(this::finished);
          }
        });
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object read) {
    if (unfinished > 0) {
      holdsInput = true;
      channel.config().setAutoRead(false);
    }
    context.fireChannelRead(read);
  }

  @Override
  public void read(ChannelHandlerContext context) {
    if (!holdsInput) {
      context.read();
    }
  }

  private void finished() {
    if (--unfinished == 0 && holdsInput) {
      holdsInput = false;
      channel.config().setAutoRead(true);
      channel.read();
    }
  }
}
