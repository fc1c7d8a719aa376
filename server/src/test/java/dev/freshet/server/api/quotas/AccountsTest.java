package dev.freshet.server.api.quotas;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.ManualClock;
import org.junit.jupiter.api.Test;

class AccountsTest {
  private static final Quota QUOTA = new Quota("a", 1000);

  private final ManualClock clock = new ManualClock();
  private final Accounts accounts = new Accounts(10_000, clock);

  @Test
  void aBurstIsFreeAndTheRestIsPaidAtTheRate() {
    assertThat(accounts.charge(QUOTA, 10_000)).isZero();
    assertThat(accounts.charge(QUOTA, 2500)).isEqualTo(2500);
    assertThat(accounts.charge(new Quota("b", 1000), 2500)).isZero();
    clock.advance(2000);
    assertThat(accounts.charge(QUOTA, 0)).isEqualTo(500);
  }

  @Test
  void idleTimeSavesUpNoMoreThanABurst() {
    accounts.charge(QUOTA, 1);
    clock.advance(3_600_000);

    assertThat(accounts.charge(QUOTA, 11_000)).isEqualTo(1000);
  }

  @Test
  void aClientThatWaitsAsToldGetsItsRate() {
    long startMs = clock.monotonicMs();
    for (int i = 0; i < 1000; i++) {
      clock.advance(accounts.charge(QUOTA, 700));
    }

    assertThat(clock.monotonicMs() - startMs).isEqualTo(700_000 - 10_000);
  }

  @Test
  void aRaisedQuotaShortensTheWait() {
    assertThat(accounts.charge(new Quota("a", 1), 100 << 20)).isEqualTo(Integer.MAX_VALUE);
    assertThat(accounts.charge(new Quota("a", 10 << 20), 0)).isZero();
  }

  @Test
  void onlySoManyAccountsAreKeptAndPaidOnesAreDropped() {
    for (int i = 0; i < 2 * Accounts.MAX_ACCOUNTS; i++) {
      accounts.charge(new Quota("client-" + i, 1000), 5000);
    }
    assertThat(accounts.size()).isEqualTo(Accounts.MAX_ACCOUNTS);

    clock.advance(5000);
    accounts.charge(QUOTA, 1);
    assertThat(accounts.size()).isOne();
  }
}
