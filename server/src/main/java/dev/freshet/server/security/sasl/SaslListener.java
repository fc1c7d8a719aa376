package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.SaslSettings.ENABLED_MECHANISMS;
import static dev.freshet.server.config.SaslSettings.FAILED_AUTHENTICATION_DELAY_MS;
import static dev.freshet.server.config.SaslSettings.MAX_REAUTH_MS;
import static dev.freshet.server.config.SaslSettings.MAX_RECEIVE_SIZE;
import static dev.freshet.server.config.SaslSettings.PRINCIPAL_BUILDER_CLASS;
import static dev.freshet.server.config.SaslSettings.SERVER_CALLBACK_HANDLER_CLASS;
import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The mechanisms that one listener offers. Immutable. */
public final class SaslListener {
  static final List<String> MECHANISMS =
      List.of(PlainLogin.MECHANISM, "SCRAM-SHA-256", "SCRAM-SHA-512", BearerLogin.MECHANISM);

  private final ListenerConfig config;
  private final LoginTools tools;
  private final List<String> mechanisms;
  private final int maxFrameBytes;
  final @Nullable PlainLogin plain;
  final @Nullable TokenVerifier tokens;

  /** Checks the settings, and reads the files that they name. */
  public SaslListener(ListenerConfig config, LoginTools tools) throws ConfigException {
    this.config = config;
    this.tools = tools;
    mechanisms = config.get(ENABLED_MECHANISMS);
    maxFrameBytes = config.get(MAX_RECEIVE_SIZE);
    if (mechanisms.isEmpty() || !MECHANISMS.containsAll(mechanisms)) {
      throw config.invalid(ENABLED_MECHANISMS, remedyFor(mechanisms));
    }
    config.requireBuiltIn(PRINCIPAL_BUILDER_CLASS, "DefaultKafkaPrincipalBuilder");
    for (String mechanism : mechanisms) {
      config
          .forMechanism(mechanism)
          .requireBuiltIn(
              SERVER_CALLBACK_HANDLER_CLASS,
              "PlainServerCallbackHandler",
              "ScramServerCallbackHandler",
              "OAuthBearerValidatorCallbackHandler");
    }
    plain = mechanisms.contains(PlainLogin.MECHANISM) ? new PlainLogin(config) : null;
    tokens = mechanisms.contains(BearerLogin.MECHANISM) ? new TokenVerifier(config, tools) : null;
  }

  /** What to do about mechanisms of which Freshet lacks one. */
  static String remedyFor(List<String> asked) {
    return (asked.contains("GSSAPI") ? "Freshet has no Kerberos (GSSAPI). Choose" : "choose")
        + " among "
        + String.join(", ", MECHANISMS);
  }

  /** For a new connection, whose event loop is {@code loop}. */
  public SaslSession newSession(InetSocketAddress client, Executor loop) {
    long delayMs = config.get(FAILED_AUTHENTICATION_DELAY_MS);
    return new SaslSession(
        this, new Rebuff(tools, delayMs, config.name(), client), tools.clock(), loop);
  }

  List<String> mechanisms() {
    return mechanisms;
  }

  int maxFrameBytes() {
    return maxFrameBytes;
  }

  /** Not positive if there is no limit. */
  long maxSessionMs(String mechanism) {
    return config.forMechanism(mechanism).get(MAX_REAUTH_MS);
  }

  /** Of a mechanism that is offered. */
  Login begin(String mechanism) {
    ScramMechanism scram = ScramMechanism.named(mechanism);
    if (scram != null) {
      return new ScramLogin(scram, tools.scramUsers(), tools.random());
    }
    return mechanism.equals(PlainLogin.MECHANISM)
        ? requireNonNull(plain)
        : new BearerLogin(requireNonNull(tokens));
  }
}
