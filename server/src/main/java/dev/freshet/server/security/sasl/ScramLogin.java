package dev.freshet.server.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The broker's part in one SCRAM conversation (RFC 5802), without channel binding. */
final class ScramLogin implements Login {
  private static final Pattern FIRST =
      Pattern.compile(
          "(?<header>[ny],(?:a=(?<as>[^,]*+))?,)"
              + "(?<bare>n=(?<user>[^,]++),r=(?<nonce>[!-+\\--~]++)(?<extensions>,.*+)?)");
  private static final Pattern LAST =
      Pattern.compile(
          "(?<unproved>c=(?<header>[^,]*+),r=(?<nonce>[^,]*+)(?:,[^p][^,]*+)*+),p=(?<proof>[^,]*+)");
  private static final int NONCE_BYTES = 18;

  private final ScramMechanism mechanism;
  private final Supplier<? extends ScramUsers> users;
  private final RandomGenerator random;

  /** What the first two messages have settled. */
  private record Opening(
      String user, String header, String clientNonce, String nonce, String messages) {}

  private @Nullable Opening opening;

  ScramLogin(
      ScramMechanism mechanism, Supplier<? extends ScramUsers> users, RandomGenerator random) {
    this.mechanism = mechanism;
    this.users = users;
    this.random = random;
  }

  static String newNonce(RandomGenerator random) {
    byte[] bytes = new byte[NONCE_BYTES];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  @Override
  public CompletableFuture<Step> next(String token) {
    return completedFuture(opening == null ? open(token) : finish(opening, token));
  }

  private Step open(String token) {
    Matcher first = FIRST.matcher(token);
    if (!first.matches()) {
      return Refused.openly("the first SCRAM message is malformed, or asks for channel binding");
    }
    if (String.valueOf(first.group("extensions")).contains(",tokenauth=true")) {
      return Refused.openly("Freshet has no delegation tokens");
    }
    String actsAs = first.group("as");
    if (actsAs != null && !actsAs.isEmpty() && !actsAs.equals(first.group("user"))) {
      return Refused.openly("a user cannot act as another");
    }
    String user = first.group("user").replace("=2C", ",").replace("=3D", "=");
    ScramCredential credential = ScramAccount.of(users.get(), user, mechanism).credential();
    String nonce = first.group("nonce") + newNonce(random);
    String challenge = "r=" + nonce + ",s=" + credential.salt() + ",i=" + credential.iterations();
    String header = Base64.getEncoder().encodeToString(first.group("header").getBytes(UTF_8));
    opening =
        new Opening(
            user, header, first.group("nonce"), nonce, first.group("bare") + "," + challenge);
    return new Challenge(challenge);
  }

  private Step finish(Opening opened, String token) {
    Matcher last = LAST.matcher(token);
    if (!last.matches() || !last.group("header").equals(opened.header())) {
      return Refused.openly("the last SCRAM message is malformed");
    }
    String nonce = last.group("nonce");
    // librdkafka before 2.6.1 repeats its own nonce in front.
    if (!nonce.equals(opened.nonce()) && !nonce.equals(opened.clientNonce() + opened.nonce())) {
      return Refused.openly("the SCRAM nonce is not the one of this conversation");
    }
    byte[] proof;
    try {
      proof = Base64.getDecoder().decode(last.group("proof"));
    } catch (IllegalArgumentException e) {
      return Refused.openly("the SCRAM proof is not Base64");
    }
    return ScramAccount.of(users.get(), opened.user(), mechanism)
        .checkProof(proof, opened.messages() + "," + last.group("unproved"));
  }
}
