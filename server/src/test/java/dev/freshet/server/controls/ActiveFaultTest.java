package dev.freshet.server.controls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.SystemClock;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ActiveFaultTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRequestThatIsHitAsTheDelayEndsFaresLikeThoseThatItHolds(boolean carryOut) {
    var fault = new ActiveFault(1, Fault.delay(Duration.ofHours(1)), removed -> {});
    try (var clock = new SystemClock()) {
      var held = fault.delay(clock);
      assertThat(fault.tryHit()).isTrue();

      fault.end(carryOut);

      assertThat(held).isCompletedWithValue(carryOut);
      assertThat(fault.delay(clock)).isCompletedWithValue(carryOut);
    }
  }
}
