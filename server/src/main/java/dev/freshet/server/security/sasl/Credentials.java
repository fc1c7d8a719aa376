package dev.freshet.server.security.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.security.sasl.Login.Accepted;
import dev.freshet.server.security.sasl.Login.Refused;
import dev.freshet.server.security.sasl.Login.Step;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Checks a password or a token that came over HTTP, and accepts what any of the given listeners
 * would. Each check gives the principal, or nothing after the log line and the delay of a failed
 * login. Nothing blocks. Safe for any thread.
 */
public final class Credentials {
  private final List<PlainLogin> plainUsers = new ArrayList<>();
  private final Set<ScramMechanism> scramMechanisms = EnumSet.noneOf(ScramMechanism.class);
  private final List<TokenVerifier> verifiers = new ArrayList<>();
  private final LoginTools tools;
  private final long failureDelayMs;

  public Credentials(List<SaslListener> listeners, LoginTools tools, long failureDelayMs) {
    this.tools = tools;
    this.failureDelayMs = failureDelayMs;
    for (SaslListener listener : listeners) {
      if (listener.plain != null) {
        plainUsers.add(listener.plain);
      }
      if (listener.tokens != null) {
        verifiers.add(listener.tokens);
      }
      for (ScramMechanism mechanism : ScramMechanism.values()) {
        if (listener.mechanisms().contains(mechanism.saslName())) {
          scramMechanisms.add(mechanism);
        }
      }
    }
  }

  /** Cancelling the outcome spares the hashing, if that has not begun. */
  @SuppressWarnings("FutureReturnValueIgnored") // The caller has the outcome.
  public CompletableFuture<Optional<String>> checkPassword(
      String user, String password, InetSocketAddress client) {
    var judged = CompletableFuture.supplyAsync(() -> judge(user, password), tools.computing());
    var outcome = judged.thenCompose(step -> conclude(step, client));
    outcome.whenComplete((principal, failure) -> judged.cancel(false));
    return outcome;
  }

  public CompletableFuture<Optional<String>> checkToken(String token, InetSocketAddress client) {
    CompletableFuture<Step> outcome = completedFuture(Refused.openly("no listener takes tokens"));
    for (TokenVerifier verifier : verifiers) {
      outcome =
          outcome.thenCompose(
              step -> step instanceof Accepted ? completedFuture(step) : verifier.verify(token));
    }
    return outcome.thenCompose(step -> conclude(step, client));
  }

  /** A failure has gone through every check, whether the user exists or not. */
  private Step judge(String user, String password) {
    var steps = new ArrayList<Step>();
    for (PlainLogin users : plainUsers) {
      steps.add(users.check(user, password));
    }
    for (ScramMechanism mechanism : scramMechanisms) {
      if (!password.isEmpty() && steps.stream().noneMatch(Accepted.class::isInstance)) {
        steps.add(
            ScramAccount.of(tools.scramUsers().get(), user, mechanism).checkPassword(password));
      }
    }
    Step failure = Refused.password(user, steps.contains(Refused.password(user, true)));
    return steps.stream().filter(Accepted.class::isInstance).findFirst().orElse(failure);
  }

  private CompletableFuture<Optional<String>> conclude(Step step, InetSocketAddress client) {
    return step instanceof Accepted accepted
        ? completedFuture(Optional.of("User:" + accepted.user()))
        : new Rebuff(tools, failureDelayMs, "HTTP", client)
            .deliver(((Refused) step).cause(), Optional.empty());
  }
}
