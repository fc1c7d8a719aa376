package dev.freshet.compat.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.RawClient;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;

/** The client's side of SASL, as settings and step by step. */
final class Sasl {
  static final String SCRAM = "SCRAM-SHA-256";

  private Sasl() {}

  static String module(String mechanism, String options) {
    String type =
        switch (mechanism) {
          case "PLAIN" -> "plain.Plain";
          case "OAUTHBEARER" -> "oauthbearer.OAuthBearer";
          default -> "scram.Scram";
        };
    return "org.apache.kafka.common.security." + type + "LoginModule required " + options + ";";
  }

  static Map<String, Object> config(String protocol, String mechanism, String user, String secret) {
    return Map.of(
        "security.protocol", protocol,
        "sasl.mechanism", mechanism,
        "sasl.jaas.config",
            module(mechanism, "username=\"%s\" password=\"%s\"".formatted(user, secret)));
  }

  static void setScramPassword(BrokerProcess broker, String mechanism, String user, String secret) {
    var info = new ScramCredentialInfo(ScramMechanism.fromMechanismName(mechanism), 4096);
    try (var admin = broker.admin()) {
      admin
          .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, info, secret)))
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    }
  }

  static SaslHandshakeResponseData handshake(RawClient client, String mechanism, int version) {
    return client.call(new SaslHandshakeRequestData().setMechanism(mechanism), version);
  }

  static SaslAuthenticateResponseData send(RawClient client, String token) {
    return client.call(new SaslAuthenticateRequestData().setAuthBytes(token.getBytes(UTF_8)), 2);
  }

  /** A handshake that must succeed, and the first token. */
  static SaslAuthenticateResponseData begin(RawClient client, String mechanism, String token) {
    assertThat(handshake(client, mechanism, 1).errorCode()).isZero();
    return send(client, token);
  }

  static SaslAuthenticateResponseData plain(RawClient client, String user, String password) {
    return begin(client, "PLAIN", "\0" + user + "\0" + password);
  }

  static String bearer(String token) {
    return "n,,\1auth=Bearer " + token + "\1\1";
  }

  static SaslAuthenticateResponseData scram(RawClient client, String user, String password) {
    String first = "n=" + user + ",r=nonce";
    String challenge = text(begin(client, SCRAM, "n,," + first));
    return send(client, scramProof(first, challenge, "", password));
  }

  /** The client's last SCRAM message, by Kafka's arithmetic, with text in front of the nonce. */
  static String scramProof(String first, String challenge, String beforeNonce, String password) {
    String[] parts = challenge.split(",", 0);
    String unproved = "c=biws,r=" + beforeNonce + parts[0].substring(2);
    try {
      var formatter =
          new ScramFormatter(
              org.apache.kafka.common.security.scram.internals.ScramMechanism.SCRAM_SHA_256);
      byte[] salt = Base64.getDecoder().decode(parts[1].substring(2));
      byte[] key =
          formatter.clientKey(
              formatter.saltedPassword(password, salt, Integer.parseInt(parts[2].substring(2))));
      byte[] conversation = String.join(",", first, challenge, unproved).getBytes(UTF_8);
      byte[] proof =
          ScramFormatter.xor(key, formatter.hmac(formatter.storedKey(key), conversation));
      return unproved + ",p=" + Base64.getEncoder().encodeToString(proof);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static void writeBare(RawClient client, String token) {
    byte[] bytes = token.getBytes(UTF_8);
    client.write(ByteBuffer.allocate(4 + bytes.length).putInt(bytes.length).put(bytes).array());
  }

  static String sendBare(RawClient client, String token) {
    writeBare(client, token);
    return UTF_8.decode(client.readFrame()).toString();
  }

  static String text(SaslAuthenticateResponseData answer) {
    return new String(answer.authBytes(), UTF_8);
  }

  static void assertServed(RawClient client) {
    MetadataResponseData answer = client.call(new MetadataRequestData(), 12);
    assertThat(answer.brokers()).isNotEmpty();
  }

  static void assertNotServed(RawClient client) {
    client.send(new MetadataRequestData(), 12);
    assertThat(client.isClosedByBroker()).isTrue();
  }
}
