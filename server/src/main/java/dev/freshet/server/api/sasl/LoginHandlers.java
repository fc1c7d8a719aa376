package dev.freshet.server.api.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.security.sasl.SaslSession;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * SaslHandshake and SaslAuthenticate, which the connection's session answers. After version 0 of
 * the handshake, tokens travel without a header; after version 1, in SaslAuthenticate. That one's
 * version 1 tells the session's lifetime, and version 2 is flexible.
 */
final class LoginHandlers {
  private LoginHandlers() {}

  static Api<SaslHandshakeRequestData> handshake() {
    return new Api<>(
        "SaslHandshake",
        SaslSession.HANDSHAKE_KEY,
        0,
        1,
        Api.NEVER_FLEXIBLE,
        () -> new SaslHandshakeRequestData(),
        LoginHandlers::handshake,
        () ->
            Guard.open(
                (request, version, error) ->
                    new SaslHandshakeResponseData().setErrorCode(error.code())));
  }

  private static CompletableFuture<SaslHandshakeResponseData> handshake(
      Call call, SaslHandshakeRequestData request) {
    SaslSession session = call.sasl();
    return session != null
        ? session.handshake(request.mechanism(), call.version())
        : completedFuture(
            new SaslHandshakeResponseData().setErrorCode(Errors.ILLEGAL_SASL_STATE.code()));
  }

  static Api<SaslAuthenticateRequestData> authenticate() {
    return new Api<>(
        "SaslAuthenticate",
        SaslSession.AUTHENTICATE_KEY,
        0,
        2,
        2,
        () -> new SaslAuthenticateRequestData(),
        LoginHandlers::authenticate,
        () ->
            Guard.open(
                (request, version, error) ->
                    new SaslAuthenticateResponseData().setErrorCode(error.code())));
  }

  private static CompletableFuture<SaslAuthenticateResponseData> authenticate(
      Call call, SaslAuthenticateRequestData request) {
    SaslSession session = call.sasl();
    return session != null
        ? session.authenticate(request.authBytes())
        : completedFuture(
            new SaslAuthenticateResponseData()
                .setErrorCode(Errors.ILLEGAL_SASL_STATE.code())
                .setErrorMessage("This listener does not use SASL."));
  }
}
