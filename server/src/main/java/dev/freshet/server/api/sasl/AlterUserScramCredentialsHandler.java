package dev.freshet.server.api.sasl;

import static dev.freshet.server.security.sasl.ScramMechanism.MAX_ITERATIONS;
import static dev.freshet.server.security.sasl.ScramMechanism.MIN_ITERATIONS;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.metadata.ScramRules;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.sasl.ScramCredential;
import dev.freshet.server.security.sasl.ScramMechanism;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData.AlterUserScramCredentialsResult;
import org.apache.kafka.common.protocol.Errors;

/** Sets and deletes SCRAM credentials. As in Kafka, a request may make one change for each user. */
final class AlterUserScramCredentialsHandler {
  private static final int MAX_SALT_BYTES = 1024;

  private final Controller controller;
  private final RandomGenerator random;

  AlterUserScramCredentialsHandler(Controller controller, RandomGenerator random) {
    this.controller = controller;
    this.random = random;
  }

  Api<AlterUserScramCredentialsRequestData> api() {
    return new Api<>(
        "AlterUserScramCredentials",
        51,
        0,
        0,
        0,
        () -> new AlterUserScramCredentialsRequestData(),
        this::handle,
        () ->
            Guard.onCluster(Operation.ALTER, (request, version, error) -> refuse(request, error)));
  }

  private static AlterUserScramCredentialsResponseData refuse(
      AlterUserScramCredentialsRequestData request, Errors error) {
    List<String> users = List.copyOf(changesByUser(request).keySet());
    return answer(
        users, Collections.nCopies(users.size(), Outcome.refused(error, error.message())));
  }

  private CompletableFuture<AlterUserScramCredentialsResponseData> handle(
      Call call, AlterUserScramCredentialsRequestData request) {
    Map<String, List<Object>> changes = changesByUser(request);
    List<String> users = List.copyOf(changes.keySet());
    return controller
        .decide(List.copyOf(changes.values()), this::decide, false)
        .thenApply(outcomes -> answer(users, outcomes));
  }

  private ScramMechanism decide(Decision decision, List<Object> changes) throws Refusal {
    if (changes.size() > 1) {
      throw new Refusal(
          Errors.DUPLICATE_RESOURCE, "A request may change only one credential of each user.");
    }
    if (changes.get(0) instanceof ScramCredentialDeletion deletion) {
      return ScramRules.remove(
          decision, deletion.name(), mechanismOf(deletion.name(), deletion.mechanism()));
    }
    return ScramRules.set(
        decision, credentialOf((ScramCredentialUpsertion) changes.get(0)), random);
  }

  private static ScramCredential credentialOf(ScramCredentialUpsertion given) throws Refusal {
    ScramMechanism mechanism = mechanismOf(given.name(), given.mechanism());
    if (given.iterations() < MIN_ITERATIONS || given.iterations() > MAX_ITERATIONS) {
      throw unacceptable("Use " + MIN_ITERATIONS + " to " + MAX_ITERATIONS + " iterations.");
    }
    if (given.salt().length == 0
        || given.salt().length > MAX_SALT_BYTES
        || given.saltedPassword().length == 0) {
      throw unacceptable("Give a salt of 1 to " + MAX_SALT_BYTES + " bytes and a salted password.");
    }
    return ScramCredential.of(
        given.name(), mechanism, given.iterations(), given.salt(), given.saltedPassword());
  }

  private static ScramMechanism mechanismOf(String user, byte id) throws Refusal {
    if (user.isEmpty()) {
      throw unacceptable("A user's name cannot be empty.");
    }
    ScramMechanism mechanism = ScramMechanism.withId(id);
    if (mechanism == null) {
      throw new Refusal(Errors.UNSUPPORTED_SASL_MECHANISM, "Unknown SCRAM mechanism " + id + ".");
    }
    return mechanism;
  }

  private static Refusal unacceptable(String message) {
    return new Refusal(Errors.UNACCEPTABLE_CREDENTIAL, message);
  }

  /** Deletions and upsertions, which share no type. */
  private static Map<String, List<Object>> changesByUser(
      AlterUserScramCredentialsRequestData request) {
    Map<String, List<Object>> changes = new LinkedHashMap<>();
    for (ScramCredentialDeletion deletion : request.deletions()) {
      changes.computeIfAbsent(deletion.name(), user -> new ArrayList<>()).add(deletion);
    }
    for (ScramCredentialUpsertion upsertion : request.upsertions()) {
      changes.computeIfAbsent(upsertion.name(), user -> new ArrayList<>()).add(upsertion);
    }
    return changes;
  }

  private static AlterUserScramCredentialsResponseData answer(
      List<String> users, List<Outcome<ScramMechanism>> outcomes) {
    var answer = new AlterUserScramCredentialsResponseData();
    for (int i = 0; i < users.size(); i++) {
      answer
          .results()
          .add(
              new AlterUserScramCredentialsResult()
                  .setUser(users.get(i))
                  .setErrorCode(outcomes.get(i).error().code())
                  .setErrorMessage(outcomes.get(i).message()));
    }
    return answer;
  }
}
