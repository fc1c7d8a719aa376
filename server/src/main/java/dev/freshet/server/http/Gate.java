package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Authorizer;
import dev.freshet.server.security.sasl.Credentials;
import dev.freshet.server.security.tls.HandshakeFaults;
import dev.freshet.server.security.tls.LiveTls;
import dev.freshet.server.security.tls.TlsSettings;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.net.SocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Finds out who sent a request, and so what it may do. Safe for any thread. */
public final class Gate {
  /** Gives what checks the passwords and tokens of a client with this TLS, or none. */
  public interface Checkers {
    Credentials of(@Nullable SSLSession client);
  }

  private static final long WANTED_CHECK_MS = 100;
  private static final int LOGGED_FAILURES_PER_SECOND = 20;
  private static final Map<String, List<String>> CHALLENGES =
      Map.of(
          "www-authenticate",
          List.of("Basic realm=\"Freshet\", charset=\"UTF-8\"", "Bearer realm=\"Freshet\""));

  private final @Nullable Checkers credentials;
  private final @Nullable LiveTls tls;
  private final List<LiveTls> certificateJudges;
  private final Authorizer authorizer;
  private final RareLog failures;

  /**
   * Makes a gate.
   *
   * @param credentials null if no login is needed
   * @param tls null for plain HTTP
   * @param certificateJudges a client's certificate is a login if one of these would accept it
   */
  public Gate(
      @Nullable Checkers credentials,
      @Nullable LiveTls tls,
      List<LiveTls> certificateJudges,
      Authorizer authorizer,
      Clock clock) {
    this.credentials = credentials;
    this.tls = tls;
    this.certificateJudges = certificateJudges;
    this.authorizer = authorizer;
    failures = new RareLog(LoggerFactory.getLogger(Gate.class), clock, LOGGED_FAILURES_PER_SECOND);
  }

  /** Puts TLS first in a new connection's pipeline, if it is on. */
  void secure(Channel channel) {
    if (tls == null) {
      return;
    }
    SocketAddress from = channel.remoteAddress();
    SslHandler handler = new SslHandler(tls.current().newServerEngine());
    channel.pipeline().addFirst(handler);
    handler
        .handshakeFuture()
        .addListener(
            handshake -> {
              if (handshake.cause() instanceof NotSslRecordException) {
                // Its message would show the bytes, and with them a password.
                logFailure(from, "the client does not use TLS; its URL must start with https://");
              } else if (handshake.cause() instanceof SSLException cause) {
                logFailure(from, HandshakeFaults.describe(cause, "the client"));
              }
            });
  }

  /** For a route that needs no login. */
  Access anonymous(Arrival request) {
    return authorizer.accessOf(TlsSettings.ANONYMOUS, request.from().getAddress());
  }

  /** Checks the request's login, blocking. A password or token comes before a certificate. */
  Access admit(Arrival request) {
    String principal = ownerOfCertificate(request);
    String header = request.header("authorization");
    if (credentials != null && header != null) {
      principal =
          verdict(check(credentials.of(request.tls()), header, request), request)
              .orElseThrow(
                  () ->
                      unauthorized(
                          "The user, password or token is not accepted. The broker's log says why."));
    } else if (credentials != null && principal.equals(TlsSettings.ANONYMOUS)) {
      throw unauthorized(
          "This needs a login, as the broker's listeners do: a user and password, a bearer token or a client certificate.");
    }
    return authorizer.accessOf(principal, request.from().getAddress());
  }

  private String ownerOfCertificate(Arrival request) {
    SSLSession session = request.tls();
    if (tls == null || session == null) {
      return TlsSettings.ANONYMOUS;
    }
    try {
      return tls.current().verifiedClientOf(session).isPresent()
          ? judge(session)
          : TlsSettings.ANONYMOUS;
    } catch (SSLPeerUnverifiedException e) {
      logFailure(request.from(), String.valueOf(e.getMessage()));
      throw unauthorized("The client certificate is not accepted. The broker's log says why.");
    }
  }

  private String judge(SSLSession session) throws SSLPeerUnverifiedException {
    SSLPeerUnverifiedException refusal = null;
    for (LiveTls judge : certificateJudges) {
      try {
        return judge.current().principalOf(session);
      } catch (SSLPeerUnverifiedException e) {
        refusal = e;
      }
    }
    if (refusal != null) {
      throw refusal;
    }
    return TlsSettings.ANONYMOUS;
  }

  private static CompletableFuture<Optional<String>> check(
      Credentials credentials, String header, Arrival request) {
    String[] words = header.split(" +", 2);
    if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
      return credentials.checkToken(words[1], request.from());
    }
    if (words.length == 2 && words[0].equalsIgnoreCase("Basic")) {
      String[] pair = decode(words[1]).split(":", 2);
      if (pair.length == 2) {
        return credentials.checkPassword(pair[0], pair[1], request.from());
      }
    }
    throw unauthorized(
        "The Authorization header must be Basic, with user:password in base64, or Bearer with a token.");
  }

  private static String decode(String base64) {
    try {
      return new String(Base64.getDecoder().decode(base64), UTF_8);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }

  /** A broker that is stopping may never give one, so this gives up with the connection. */
  private static Optional<String> verdict(
      CompletableFuture<Optional<String>> check, Arrival request) {
    while (request.connected().getAsBoolean()) {
      try {
        return check.get(WANTED_CHECK_MS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException notYet) {
        // A failed login is being delayed, or keys are being fetched.
      } catch (ExecutionException e) {
        throw new IllegalStateException("A login could not be checked", e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        break;
      }
    }
    check.cancel(false);
    return Optional.empty();
  }

  private void logFailure(SocketAddress from, String cause) {
    failures.warn("Failed login from " + from + " on HTTP: " + cause);
  }

  private static HttpException unauthorized(String message) {
    return new HttpException(HttpResponseStatus.UNAUTHORIZED, message, CHALLENGES);
  }
}
