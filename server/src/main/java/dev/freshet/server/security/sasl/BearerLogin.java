package dev.freshet.server.security.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** OAUTHBEARER (RFC 7628): takes the token out of the client's message. Extensions are ignored. */
final class BearerLogin implements Login {
  static final String MECHANISM = "OAUTHBEARER";

  private static final Pattern HEADER = Pattern.compile("[ny],(?:a=([^,\\x01]*+))?,\\x01");
  private static final Pattern AUTH = Pattern.compile("\\x01auth=(?i:bearer) ++([^\\x01]++)\\x01");

  private final TokenVerifier verifier;

  BearerLogin(TokenVerifier verifier) {
    this.verifier = verifier;
  }

  @Override
  public CompletableFuture<Step> next(String message) {
    Matcher header = HEADER.matcher(message);
    Matcher auth = AUTH.matcher(message);
    if (!header.lookingAt() || !auth.find()) {
      return completedFuture(Refused.openly("the OAUTHBEARER message is malformed"));
    }
    String actsAs = header.group(1) == null ? "" : header.group(1);
    return verifier
        .verify(auth.group(1))
        .thenApply(
            step ->
                step instanceof Accepted accepted
                        && !actsAs.isEmpty()
                        && !actsAs.equals(accepted.user())
                    ? Refused.openly("a user cannot act as another")
                    : step);
  }
}
