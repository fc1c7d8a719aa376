package dev.freshet.server.network;

import dev.freshet.server.api.Peer;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.security.sasl.SaslListener;
import dev.freshet.server.security.sasl.SaslSession;
import dev.freshet.server.security.tls.HandshakeFaults;
import dev.freshet.server.security.tls.LiveTls;
import dev.freshet.server.security.tls.TlsSettings;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/**
 * Stands in front of a {@link Connection} on a secured listener, and knows who its client is. No
 * byte passes before TLS has accepted the client; from there on the SASL session, if any, says
 * which requests may start. The connection's event loop owns it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // channelInactive follows every close.
final class Gate extends ChannelInboundHandlerAdapter {
  private final Channel channel;
  private final ListenerSecurity security;
  private final @Nullable SaslSession session;
  private final Clock.Timer deadline;
  private @Nullable TlsSettings tls;
  private @Nullable SSLEngine engine;
  private Peer peer;
  private boolean passes;
  private boolean refused;

  /** Adds itself to the channel's pipeline, with TLS before it. */
  Gate(Channel channel, Peer anonymous, ListenerSecurity security, Clock clock) {
    this.channel = channel;
    this.security = security;
    peer = anonymous;
    Executor loop = new LoopExecutor(channel.eventLoop());
    SaslListener sasl = security.sasl();
    session = sasl == null ? null : sasl.newSession(anonymous.address(), loop);
    deadline = clock.schedule(security.timeoutMs(), () -> loop.execute(this::closeIfUnknown));
    LiveTls live = security.tls();
    passes = live == null;
    if (live != null) {
      tls = live.current();
      engine = tls.newServerEngine();
      var steps = new HandshakeSteps(channel, security.computing());
      var handler = new SslHandler(engine, step -> computeForHandshake(step, steps));
      handler.setHandshakeTimeoutMillis(0); // The deadline covers it.
      handler.setWrapDataSize(0); // Answers come gathered; gathering them again costs a copy.
      channel.pipeline().addLast(steps, handler, new RegionCopier());
    }
    channel.pipeline().addLast(this);
  }

  boolean usesTls() {
    return tls != null;
  }

  @Nullable SaslSession session() {
    return session;
  }

  /** The client, as far as it has proved who it is. */
  Peer peer() {
    String principal = session == null ? null : session.principal();
    if (principal != null && !principal.equals(peer.principal())) {
      peer = new Peer(peer.listenerName(), peer.address(), principal);
    }
    return peer;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object read) {
    if (passes) {
      context.fireChannelRead(read);
    } else {
      ReferenceCountUtil.release(read);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake && tls != null && engine != null) {
      if (handshake.isSuccess()) {
        admit(tls, engine);
      } else if (!(handshake.cause() instanceof ClosedChannelException)) {
        refuse(causeOf(handshake.cause(), tls));
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Throwable inner = cause.getCause() == null ? cause : cause.getCause();
    if (tls != null && (cause instanceof SSLException || inner instanceof SSLException)) {
      refuse(causeOf(inner, tls));
    } else if (!refused) {
      context.fireExceptionCaught(cause);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    deadline.cancel();
    context.fireChannelInactive();
  }

  private void admit(TlsSettings settings, SSLEngine finished) {
    try {
      if (session == null) {
        String principal = settings.principalOf(finished.getSession());
        peer = new Peer(peer.listenerName(), peer.address(), principal);
      } else {
        settings.verifiedClientOf(finished.getSession());
      }
      passes = !refused;
    } catch (SSLPeerUnverifiedException e) {
      refuse(String.valueOf(e.getMessage()));
    }
  }

  /** A second handshake would let a client burn CPU at will, and swap its certificate. */
  private void computeForHandshake(Runnable step, Executor steps) {
    if (passes && engine != null && !engine.getSession().getProtocol().equals("TLSv1.3")) {
      refuse("the client asks to renegotiate TLS");
    } else {
      steps.execute(step);
    }
  }

  private static String causeOf(Throwable failure, TlsSettings settings) {
    if (failure instanceof NotSslRecordException) {
      return "the client speaks plaintext, and this listener needs TLS";
    }
    String own = settings.keyMaterial().whyInvalidAt(System.currentTimeMillis());
    return "TLS failed: "
        + HandshakeFaults.describe(failure, "the client")
        + (own == null ? "" : "; on this broker, " + own);
  }

  private void closeIfUnknown() {
    if (channel.isActive() && (!passes || (session != null && session.principal() == null))) {
      refuse("it has not logged in within freshet.login.timeout.ms, " + security.timeoutMs());
    }
  }

  private void refuse(String cause) {
    if (!refused) {
      security
          .failures()
          .warn("Refusing " + peer.address() + " on " + peer.listenerName() + ": " + cause);
    }
    refused = true;
    passes = false;
    channel.close();
  }
}
