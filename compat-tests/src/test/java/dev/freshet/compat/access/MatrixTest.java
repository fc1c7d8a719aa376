package dev.freshet.compat.access;

import static dev.freshet.compat.access.Attempt.errorsIn;
import static dev.freshet.compat.access.GuardedBroker.ADMIN;
import static dev.freshet.compat.access.GuardedBroker.ANONYMOUS;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Versions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every API in every version, against an anonymous user, who has no ACL; for each right that it
 * needs, a denied user who may do everything but that; and allowed users, who may do nothing else.
 */
class MatrixTest {
  private static final List<Attempt> ATTEMPTS = Attempts.all();
  private static final List<Right> EVERYTHING =
      List.of(
          Right.topic(ALL, "*"),
          Right.group(ALL, "*"),
          Right.transaction(ALL, "*"),
          Right.cluster(ALL));

  private static GuardedBroker broker;
  private static Scene scene;

  @BeforeAll
  static void start() throws Exception {
    Map<String, List<AclBinding>> users = new HashMap<>();
    ATTEMPTS.forEach(attempt -> addUsers(attempt, users));
    broker = new GuardedBroker(users.keySet()).start();
    broker.create(users.values().stream().flatMap(List::stream).toList());
    scene = new Scene(broker.createTopic(Scene.TOPIC));
    broker.createTopic(Attempts.DOOMED_TOPIC);
    for (ApiMessage request :
        List.of(
            Scene.findCoordinator(0, Scene.GROUP, 4),
            Scene.findCoordinator(1, Scene.TRANSACTION, 4),
            scene.offsetCommit(4),
            Scene.initProducerId(Scene.TRANSACTION))) {
      Eventually.holds(() -> assertThat(errorsIn(broker.call(ADMIN, request, 4))).isEmpty());
    }
    Eventually.holds(
        () -> assertThat(errorsIn(broker.call(ADMIN, ShareAttempts.alterOffsets(), 0))).isEmpty());
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  private static void addUsers(Attempt attempt, Map<String, List<AclBinding>> users) {
    int last = attempt.needs.size() - 1;
    for (int need = 0; need <= last; need++) {
      String user = user("denied", attempt, need);
      Stream<Right> lacking =
          Stream.concat(
              Stream.of(attempt.needs.get(need)),
              need == last ? attempt.alternatives.stream() : Stream.of());
      users.put(
          user,
          Stream.concat(
                  EVERYTHING.stream().map(right -> right.allowedTo(user)),
                  lacking.map(right -> right.deniedTo(user)))
              .toList());
    }
    for (int way = 0; way <= attempt.alternatives.size(); way++) {
      String user = user("allowed", attempt, way);
      List<Right> rights = new ArrayList<>(attempt.needs);
      if (way > 0) {
        rights.set(last, attempt.alternatives.get(way - 1));
      }
      users.put(user, rights.stream().map(right -> right.allowedTo(user)).toList());
    }
  }

  private static String user(String kind, Attempt attempt, int number) {
    return kind + "_" + ATTEMPTS.indexOf(attempt) + "_" + number;
  }

  static List<Attempt> attempts() {
    return ATTEMPTS;
  }

  @Test
  @FreshetOnly
  void theMatrixHasEveryApiThatIsServed() {
    ApiVersionsResponseData served = broker.call(ANONYMOUS, new ApiVersionsRequestData(), 0);

    assertThat(served.apiKeys().stream().map(api -> ApiKeys.forId(api.apiKey())))
        .isSubsetOf(ATTEMPTS.stream().map(attempt -> attempt.api).toList());
  }

  @ParameterizedTest
  @EnumSource(mode = Mode.MATCH_ALL, names = ".*_DELEGATION_TOKEN")
  void evenASuperUserIsToldThatTokensAreOff(ApiKeys api) {
    for (int version : Versions.of(api).toArray()) {
      assertThat(errorsIn(broker.call(ADMIN, api.messageType.newRequest(), version)))
          .containsExactly(Errors.DELEGATION_TOKEN_AUTH_DISABLED);
    }
  }

  @ParameterizedTest
  @MethodSource("attempts")
  void onlyTheAllowedGetThrough(Attempt attempt) {
    List<Integer> newestFirst =
        Versions.of(attempt.api)
            .filter(attempt.versions)
            .boxed()
            .sorted(Comparator.reverseOrder())
            .toList();
    if (attempt.needs.isEmpty()) {
      assertThat(errorsIn(ask(ANONYMOUS, attempt, newestFirst.get(0)))).isEqualTo(attempt.outcome);
      return;
    }
    for (int version : newestFirst) {
      assertRefused(ANONYMOUS, attempt, attempt.needs.get(0), version);
      for (int need = 0; need < attempt.needs.size(); need++) {
        assertRefused(user("denied", attempt, need), attempt, attempt.needs.get(need), version);
      }
    }
    // Only this first request is sure to find the scene as it was set.
    ApiMessage first = ask(user("allowed", attempt, 0), attempt, newestFirst.get(0));
    assertThat(errorsIn(first)).as("%s", first).isEqualTo(attempt.outcome);
    for (int version : newestFirst) {
      for (int way = 0; way <= attempt.alternatives.size(); way++) {
        ApiMessage answer = ask(user("allowed", attempt, way), attempt, version);
        assertThat(errorsIn(answer))
            .as("way %d, version %d", way, version)
            .noneMatch(error -> error.name().contains("AUTHORIZATION"));
        assertThat(answer.toString()).contains(Objects.requireNonNullElse(attempt.secret, ""));
      }
    }
  }

  private static void assertRefused(String user, Attempt attempt, Right lacking, int version) {
    ApiMessage answer = ask(user, attempt, version);
    if (attempt.secret != null) {
      assertThat(errorsIn(answer)).as("%s, version %d", user, version).isEmpty();
      assertThat(answer.toString())
          .as("%s, version %d", user, version)
          .doesNotContain(attempt.secret);
    } else {
      assertThat(errorsIn(answer))
          .as("%s, version %d", user, version)
          .containsExactly(Objects.requireNonNullElse(attempt.refusal, lacking.refusal()));
    }
  }

  private static ApiMessage ask(String user, Attempt attempt, int version) {
    return broker.call(user, attempt.request.apply(scene, version), version);
  }
}
