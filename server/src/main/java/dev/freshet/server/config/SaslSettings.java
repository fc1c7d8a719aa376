package dev.freshet.server.config;

import static dev.freshet.server.config.Types.CLASS;
import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.LIST;
import static dev.freshet.server.config.Types.SECRET;
import static dev.freshet.server.config.Types.TEXT;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.longs;

import java.util.List;
import java.util.Optional;

/** The settings of logins. Read them through {@link ListenerConfig}, which knows their prefixes. */
public final class SaslSettings {
  static final Table TABLE = new Table();

  public static final Setting<List<String>> ENABLED_MECHANISMS =
      TABLE.add(
          "sasl.enabled.mechanisms",
          LIST,
          List.of("GSSAPI"),
          "Of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 and OAUTHBEARER. A SASL listener must set it.");
  public static final Setting<String> INTER_BROKER_MECHANISM =
      TABLE.add(
          "sasl.mechanism.inter.broker.protocol",
          TEXT,
          "GSSAPI",
          "The mechanism with which brokers log in to each other.");
  public static final Setting<Optional<String>> JAAS_CONFIG =
      TABLE.addOptional(
          "sasl.jaas.config",
          SECRET,
          "One JAAS login module. It counts only with the prefix of a listener and a mechanism.");
  public static final Setting<Long> MAX_REAUTH_MS =
      TABLE.add(
          "connections.max.reauth.ms",
          longs(Long.MIN_VALUE),
          0L,
          "How long a SASL login lasts; 0 means for ever, or until its token expires.");
  public static final Setting<Integer> FAILED_AUTHENTICATION_DELAY_MS =
      TABLE.add(
          "connection.failed.authentication.delay.ms",
          ints(0),
          100,
          "How long the answer to a failed login is held back.");
  public static final Setting<Integer> MAX_RECEIVE_SIZE =
      TABLE.add(
          "sasl.server.max.receive.size", ints(1), 64 << 10, "The largest request before a login.");
  public static final Setting<Long> LOGIN_TIMEOUT_MS =
      TABLE.add(
          "freshet.login.timeout.ms",
          longs(1),
          30_000L,
          "How long a new connection may take for its TLS handshake and its login together.");
  public static final Setting<Optional<String>> SERVER_CALLBACK_HANDLER_CLASS =
      TABLE.addOptional(
          "sasl.server.callback.handler.class",
          CLASS,
          "Freshet loads no plug-ins: a class that is not Kafka's own stops a SASL listener's start.");
  public static final Setting<Optional<String>> PRINCIPAL_BUILDER_CLASS =
      TABLE.add(
          "principal.builder.class",
          CLASS.orUnset(),
          Optional.of(
              "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder"),
          "Any other class stops the start of a listener with TLS or SASL.");

  public static final Setting<Optional<String>> JWKS_ENDPOINT_URL =
      TABLE.addOptional(
          "sasl.oauthbearer.jwks.endpoint.url",
          TEXT,
          "Where the keys that sign tokens are published: an https, http or file URL.");
  public static final Setting<Long> JWKS_REFRESH_MS =
      TABLE.add(
          "sasl.oauthbearer.jwks.endpoint.refresh.ms",
          longs(1),
          3_600_000L,
          "How often those keys are fetched, besides when a token names an unknown one.");
  public static final Setting<Optional<String>> EXPECTED_ISSUER =
      TABLE.addOptional("sasl.oauthbearer.expected.issuer", TEXT, "What a token's iss must be.");
  public static final Setting<List<String>> EXPECTED_AUDIENCE =
      TABLE.add(
          "sasl.oauthbearer.expected.audience",
          LIST,
          List.of(),
          "A token's aud must hold one of these.");
  public static final Setting<Boolean> ALLOW_UNVERIFIED_ISSUER =
      TABLE.add(
          "sasl.oauthbearer.allow.unverified.issuer",
          FLAG,
          false,
          "Whether the expected issuer may be left unset.");
  public static final Setting<Boolean> ALLOW_UNVERIFIED_AUDIENCE =
      TABLE.add(
          "sasl.oauthbearer.allow.unverified.audience",
          FLAG,
          false,
          "Whether the expected audience may be left unset.");
  public static final Setting<Integer> CLOCK_SKEW_SECONDS =
      TABLE.add(
          "sasl.oauthbearer.clock.skew.seconds",
          ints(0),
          30,
          "How far the clock of a token's issuer may be off.");
  public static final Setting<String> SUB_CLAIM_NAME =
      TABLE.add("sasl.oauthbearer.sub.claim.name", TEXT, "sub", "The claim that names the user.");
  public static final Setting<Optional<String>> TOKEN_ENDPOINT_URL =
      TABLE.addOptional(
          "sasl.oauthbearer.token.endpoint.url",
          TEXT,
          "Where a broker gets its own token: a token endpoint, or a file URL.");
  public static final Setting<Optional<String>> CLIENT_ID =
      TABLE.addOptional(
          "sasl.oauthbearer.client.credentials.client.id",
          TEXT,
          "Its id at that endpoint, if not the JAAS option clientId.");
  public static final Setting<Optional<String>> CLIENT_SECRET =
      TABLE.addOptional(
          "sasl.oauthbearer.client.credentials.client.secret",
          SECRET,
          "Its secret there, if not the JAAS option clientSecret.");
  public static final Setting<Optional<String>> SCOPE =
      TABLE.addOptional(
          "sasl.oauthbearer.scope", TEXT, "The scope that it asks for, if not the JAAS option.");

  private SaslSettings() {}
}
