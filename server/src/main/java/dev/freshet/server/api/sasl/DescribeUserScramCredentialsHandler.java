package dev.freshet.server.api.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.ScramTable;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.sasl.ScramCredential;
import dev.freshet.server.security.sasl.ScramMechanism;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.CredentialInfo;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.DescribeUserScramCredentialsResult;
import org.apache.kafka.common.protocol.Errors;

/** Tells the mechanisms and iterations of some users, or of all if none is named. */
final class DescribeUserScramCredentialsHandler {
  private final Controller controller;

  DescribeUserScramCredentialsHandler(Controller controller) {
    this.controller = controller;
  }

  Api<DescribeUserScramCredentialsRequestData> api() {
    return new Api<>(
        "DescribeUserScramCredentials",
        50,
        0,
        0,
        0,
        () -> new DescribeUserScramCredentialsRequestData(),
        this::handle,
        () ->
            Guard.onCluster(
                Operation.DESCRIBE, (request, version, error) -> refuse(request, error)));
  }

  private static DescribeUserScramCredentialsResponseData refuse(
      DescribeUserScramCredentialsRequestData request, Errors error) {
    var answer =
        new DescribeUserScramCredentialsResponseData()
            .setErrorCode(error.code())
            .setErrorMessage(error.message());
    // A nameless result for each user that was asked about.
    for (int left = request.users() == null ? 0 : request.users().size(); left > 0; left--) {
      answer.results().add(failure("", error, error.message()));
    }
    return answer;
  }

  private CompletableFuture<DescribeUserScramCredentialsResponseData> handle(
      Call call, DescribeUserScramCredentialsRequestData request) {
    ScramTable users = controller.image().scramUsers();
    Map<String, DescribeUserScramCredentialsResult> results = new TreeMap<>();
    if (request.users() == null || request.users().isEmpty()) {
      for (ScramCredential credential : users.all()) {
        results.put(credential.user(), describe(credential.user(), users));
      }
    } else {
      for (var user : request.users()) {
        results.put(
            user.name(),
            results.containsKey(user.name())
                ? failure(user.name(), Errors.DUPLICATE_RESOURCE, "The user is named twice.")
                : describe(user.name(), users));
      }
    }
    var answer = new DescribeUserScramCredentialsResponseData();
    answer.results().addAll(results.values());
    return completedFuture(answer);
  }

  private static DescribeUserScramCredentialsResult describe(String user, ScramTable users) {
    var result = new DescribeUserScramCredentialsResult().setUser(user);
    for (ScramMechanism mechanism : ScramMechanism.values()) {
      ScramCredential credential = users.find(user, mechanism);
      if (credential != null) {
        result
            .credentialInfos()
            .add(
                new CredentialInfo()
                    .setMechanism(mechanism.id())
                    .setIterations(credential.iterations()));
      }
    }
    return result.credentialInfos().isEmpty()
        ? failure(user, Errors.RESOURCE_NOT_FOUND, "The user has no SCRAM credential.")
        : result;
  }

  private static DescribeUserScramCredentialsResult failure(
      String user, Errors error, String message) {
    return new DescribeUserScramCredentialsResult()
        .setUser(user)
        .setErrorCode(error.code())
        .setErrorMessage(message);
  }
}
