package dev.freshet.server.security.acl;

import static dev.freshet.server.config.AccessSettings.STANDARD_AUTHORIZER;
import static dev.freshet.server.security.acl.Operation.ALTER_CONFIGS;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE_CONFIGS;
import static dev.freshet.server.security.acl.Operation.READ;
import static dev.freshet.server.security.acl.Operation.WRITE;
import static dev.freshet.server.security.acl.ResourceType.GROUP;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.ManualClock;
import io.netty.util.NetUtil;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StandardAuthorizerTest {
  private static final List<String> NAMES = List.of("*", "a", "ab", "abc", "abd", "b", "*a");
  private static final List<String> PRINCIPALS =
      List.of("User:al", "User:alice", "User:*", "Group:*");
  private static final List<Operation> OPERATIONS =
      List.of(Operation.ALL, READ, WRITE, DESCRIBE, ALTER_CONFIGS, DESCRIBE_CONFIGS);

  /** Each host, and whether it covers 10.1.2.3. */
  private static final Map<String, Boolean> HOSTS =
      new TreeMap<>(
          Map.of(
              "*",
              true,
              "10.1.2.3",
              true,
              "10.1.2.3/32",
              true,
              "10.0.0.0/15",
              true,
              "10.0.0.0/16",
              false,
              "10.1.2.30",
              false,
              "::/0",
              false,
              "localhost",
              false));

  private Acls acls = Acls.NONE;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void decidesAsAPlainWalkOverAllAclsWould(long seed) throws Exception {
    var random = new Random(seed);
    boolean open = seed % 2 == 0;
    Access access = access("User:alice", "10.1.2.3", open);
    List<Acl> model = new ArrayList<>();
    for (int step = 0; step < 1000; step++) {
      if (random.nextInt(40) < model.size()) {
        acls = acls.without(model.remove(random.nextInt(model.size())));
      } else {
        Acl acl = randomAcl(random);
        acls = acls.with(acl);
        model.remove(acl);
        model.add(acl);
      }

      assertThat(acls.all()).hasSameSizeAs(model).containsAll(model);
      Operation operation = pick(random, OPERATIONS.subList(1, OPERATIONS.size()));
      for (String name : List.of("", "a", "ab", "abc", "abcd", "ba", "c", "*", "*a")) {
        assertThat(access.may(operation, TOPIC, name))
            .as("%s on '%s' under %s", operation, name, model)
            .isEqualTo(walk(model, operation, name, open));
      }
      boolean onAny =
          NAMES.stream()
              .flatMap(name -> Stream.of(name, name + "z", "z"))
              .anyMatch(name -> walk(model, WRITE, name, open));
      assertThat(access.mayOnAny(WRITE, TOPIC)).as("Write on any under %s", model).isEqualTo(onAny);
    }
    model.forEach(acl -> acls = acls.without(acl));
    assertThat(acls.isEmpty()).isTrue();
  }

  private static boolean walk(List<Acl> all, Operation wanted, String name, boolean open) {
    List<Acl> covering =
        all.stream()
            .filter(acl -> acl.pattern().type() == TOPIC && acl.pattern().covers(name))
            .toList();
    boolean allowed = open && covering.isEmpty();
    for (Acl acl : covering) {
      boolean same = acl.operation() == wanted || acl.operation() == Operation.ALL;
      boolean implied =
          (wanted == DESCRIBE && Set.of(READ, WRITE).contains(acl.operation()))
              || (wanted == DESCRIBE_CONFIGS && acl.operation() == ALTER_CONFIGS);
      if (Set.of("User:alice", "User:*").contains(acl.principal()) && HOSTS.get(acl.host())) {
        if (same && !acl.allows()) {
          return false;
        }
        allowed |= acl.allows() && (same || implied);
      }
    }
    return allowed;
  }

  private static Acl randomAcl(Random random) {
    var pattern =
        new Pattern(
            random.nextInt(5) == 0 ? GROUP : TOPIC, pick(random, NAMES), random.nextBoolean());
    return new Acl(
        pattern,
        pick(random, PRINCIPALS),
        pick(random, List.copyOf(HOSTS.keySet())),
        pick(random, OPERATIONS),
        random.nextInt(4) > 0);
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @ParameterizedTest
  @CsvSource({
    "::1, ::1, true",
    "0:0:0:0:0:0:0:1, ::1, true",
    "fd00::/8, fd12::1, true",
    "fd00::/8, fe00::1, false",
    "0.0.0.0/0, ::1, false"
  })
  void anIpv6HostMatchesInAnySpelling(String host, String address, boolean matches)
      throws Exception {
    acls = acls.with(new Acl(new Pattern(TOPIC, "t", false), "User:a", host, READ, true));

    assertThat(access("User:a", address, false).may(READ, TOPIC, "t")).isEqualTo(matches);
  }

  @Test
  void aSuperUserIsAboveADenial() throws Exception {
    acls = acls.with(new Acl(new Pattern(TOPIC, "*", false), "User:*", "*", Operation.ALL, false));

    assertThat(access("User:CN=root,O=shop", "::1", false).may(READ, TOPIC, "t")).isTrue();
    assertThat(access("User:CN=root", "::1", true).may(READ, TOPIC, "t")).isFalse();
  }

  /** A walk over them all, or a copy of them all for each change, would take many minutes. */
  @Test
  void manyAclsSlowNeitherChangesNorLookUps() throws Exception {
    Access access = access("User:a", "::1", true);
    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          for (int i = 0; i < 50_000; i++) {
            acls =
                acls.with(
                    new Acl(new Pattern(TOPIC, i + "-", true), "User:a", "*", READ, i % 2 == 0));
            acls = acls.with(new Acl(new Pattern(TOPIC, "*", false), "User:" + i, "*", READ, true));
          }
          assertThat(
                  IntStream.range(0, 1_000_000)
                      .filter(i -> access.may(READ, TOPIC, i % 50_000 + "-x"))
                      .count())
              .isEqualTo(500_000);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "authorizer.class.name, com.example.Acls, StandardAuthorizer",
    "super.users, User:a;b, semicolons",
    "allow.everyone.if.no.acl.found, yes, true"
  })
  void aWrongSettingStopsTheStart(String key, String value, String remedy) {
    assertThatThrownBy(() -> BrokerConfig.parse(Map.of(key, value)))
        .hasMessageContainingAll(key, value, remedy);
  }

  private Access access(String principal, String address, boolean open) throws Exception {
    var config =
        BrokerConfig.parse(
            Map.of(
                "authorizer.class.name",
                STANDARD_AUTHORIZER,
                "super.users",
                "User:other; User:CN=root,O=shop;",
                "allow.everyone.if.no.acl.found",
                "" + open));
    return new StandardAuthorizer(config, () -> acls, new ManualClock())
        .accessOf(principal, NetUtil.createInetAddressFromIpAddressString(address));
  }
}
