package dev.freshet.server.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The client's part in one SCRAM conversation, in which the broker must prove itself too. */
final class ScramConversation implements SaslClient.Conversation {
  private static final Pattern CHALLENGE =
      Pattern.compile("r=([^,]++),s=([A-Za-z0-9+/]{2,}+=*+),i=(\\d{1,5})(?:,.*+)?");

  private final ScramMechanism mechanism;
  private final String password;
  private final String nonce;
  private final String firstMessage;
  private @Nullable String brokersProof;

  ScramConversation(ScramMechanism mechanism, String user, String password, String nonce) {
    this.mechanism = mechanism;
    this.password = password;
    this.nonce = nonce;
    firstMessage = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
  }

  @Override
  public String open() {
    return "n,," + firstMessage;
  }

  @Override
  public @Nullable String answer(String token) throws IOException {
    if (brokersProof == null) {
      return prove(token);
    }
    if (!MessageDigest.isEqual(brokersProof.getBytes(UTF_8), token.getBytes(UTF_8))) {
      throw new IOException("the broker cannot prove that it knows the user's credential");
    }
    return null;
  }

  private String prove(String token) throws IOException {
    Matcher challenge = CHALLENGE.matcher(token);
    if (!challenge.matches()
        || !challenge.group(1).startsWith(nonce)
        || Integer.parseInt(challenge.group(3)) < ScramMechanism.MIN_ITERATIONS) {
      throw new IOException("the broker's SCRAM challenge is malformed or too weak");
    }
    byte[] salt = Base64.getDecoder().decode(challenge.group(2));
    byte[] salted = mechanism.salted(password, salt, Integer.parseInt(challenge.group(3)));
    String unproved = "c=biws,r=" + challenge.group(1);
    String conversation = firstMessage + "," + token + "," + unproved;
    byte[] clientKey = mechanism.clientKey(salted);
    byte[] proof = mechanism.masked(clientKey, mechanism.hash(clientKey), conversation);
    byte[] signature = mechanism.hmac(mechanism.serverKey(salted), conversation);
    brokersProof = "v=" + Base64.getEncoder().encodeToString(signature);
    return unproved + ",p=" + Base64.getEncoder().encodeToString(proof);
  }
}
