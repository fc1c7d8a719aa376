package dev.freshet.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LabelBudgetTest {
  @Test
  void labelsStopGrowingWithTheNumberOfTopics() {
    var budget = new LabelBudget();
    Set<String> series = new HashSet<>();
    for (int topic = 0; topic < 20_000; topic++) {
      LabelBudget.Detail detail = budget.take(2);
      series.add(detail.name("t" + topic) + " " + detail.partition(0));
      series.add(detail.name("t" + topic) + " " + detail.partition(1));
    }

    assertThat(series).hasSize(5_000 + 2_000 + 1).contains("t2499 1", "t2500 all", "(other) all");
  }
}
