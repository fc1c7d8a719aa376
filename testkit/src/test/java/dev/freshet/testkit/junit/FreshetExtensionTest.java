package dev.freshet.testkit.junit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.freshet.testkit.Freshet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

class FreshetExtensionTest {
  private static final int PARALLELISM = 4;

  /** Every broker that the classes below were given, once for each time. */
  private static final List<Freshet> GIVEN = new CopyOnWriteArrayList<>();

  @AfterEach
  void allAreClosed() {
    List<Freshet> given = List.copyOf(GIVEN);
    GIVEN.clear();
    assertThat(given).noneMatch(broker -> broker.node(1).isRunning());
  }

  @WithFreshet(topics = "orders", partitions = 2)
  static class EachItsOwn {
    static final CyclicBarrier ALL_AT_ONCE = new CyclicBarrier(PARALLELISM);
    private Freshet early;

    @BeforeEach
    void setUp(Freshet broker) {
      early = broker;
    }

    @RepeatedTest(PARALLELISM)
    void test(Freshet broker) throws Exception {
      GIVEN.add(broker);
      ALL_AT_ONCE.await(60, SECONDS);
      assertThat(broker).isSameAs(early);
      assertThat(broker.leaderOf("orders", 1).isRunning()).isTrue();
    }
  }

  @Test
  void testsInParallelEachHaveTheirOwn() {
    assertThat(failuresOf(EachItsOwn.class)).isEmpty();
    assertThat(Set.copyOf(GIVEN)).hasSize(PARALLELISM);
  }

  abstract static class Sharing {
    @BeforeAll
    static void setUp(Freshet broker) {
      GIVEN.add(broker);
    }

    @RepeatedTest(PARALLELISM)
    void test(Freshet broker) {
      GIVEN.add(broker);
      assertThat(broker.records("orders")).isEmpty();
    }
  }

  @WithFreshet(topics = "orders", perClass = true)
  static class SharingByAnnotation extends Sharing {
    SharingByAnnotation(Freshet broker) {
      GIVEN.add(broker);
    }

    @Nested
    class Inner {
      @Test
      void test(Freshet broker) {
        GIVEN.add(broker);
      }
    }
  }

  static class SharingByBuilder extends Sharing {
    @RegisterExtension
    static final FreshetExtension FRESHET =
        FreshetExtension.perClass(Freshet.builder().topic("orders", 1));
  }

  @Test
  void eachClassSharesOne() {
    assertThat(failuresOf(SharingByAnnotation.class)).isEmpty();
    assertThat(Set.copyOf(GIVEN)).hasSize(1);

    assertThat(failuresOf(SharingByBuilder.class)).isEmpty();
    assertThat(Set.copyOf(GIVEN)).hasSize(2);
  }

  static class Failing {
    @RegisterExtension final FreshetExtension freshet = FreshetExtension.perTest(Freshet.builder());

    @RepeatedTest(2)
    void test(Freshet broker) {
      GIVEN.add(broker);
      throw new AssertionError("on purpose");
    }
  }

  @Test
  void theBrokerOfAFailedTestIsClosed() {
    assertThat(failuresOf(Failing.class)).containsExactly("on purpose", "on purpose");
    assertThat(Set.copyOf(GIVEN)).hasSize(2);
  }

  @WithFreshet(perClass = true)
  static class Mistaken {
    @Test
    @WithFreshet(properties = "num.partitions = many")
    void wrongValue(Freshet broker) {}

    @Test
    @WithFreshet(properties = "num.partitions")
    void noValue(Freshet broker) {}
  }

  @WithFreshet
  static class TooEarly extends Sharing {}

  @Test
  void mistakesAreNamed() {
    assertThat(failuresOf(Mistaken.class))
        .satisfiesExactlyInAnyOrder(
            message -> assertThat(message).contains("num.partitions", "many"),
            message -> assertThat(message).contains("key=value"));
    assertThat(failuresOf(TooEarly.class)).singleElement().asString().contains("perClass");
  }

  private static List<String> failuresOf(Class<?> tests) {
    String parallel = "junit.jupiter.execution.parallel.";
    return EngineTestKit.engine("junit-jupiter")
        .configurationParameter(parallel + "enabled", "true")
        .configurationParameter(parallel + "mode.default", "concurrent")
        .configurationParameter(parallel + "config.strategy", "fixed")
        .configurationParameter(parallel + "config.fixed.parallelism", "" + 2 * PARALLELISM)
        .selectors(selectClass(tests))
        .execute()
        .allEvents()
        .failed()
        .map(event -> event.getRequiredPayload(TestExecutionResult.class))
        .map(result -> result.getThrowable().orElseThrow().getMessage())
        .toList();
  }
}
