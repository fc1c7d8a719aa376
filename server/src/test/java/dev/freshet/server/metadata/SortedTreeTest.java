package dev.freshet.server.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedTreeTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void agreesWithATreeMapAndLeavesEarlierVersionsAlone(long seed) {
    var random = new Random(seed);
    var model = new TreeMap<Integer, Integer>();
    var tree = new SortedTree<Integer, Integer>();
    for (int step = 0; step < 3_000; step++) {
      var earlier = tree;
      var earlierValues = List.copyOf(model.values());
      int key = random.nextInt(200);
      if (random.nextInt(5) < 2) {
        model.remove(key);
        tree = tree.without(key);
      } else {
        model.put(key, step);
        tree = tree.with(key, step);
      }

      int probe = random.nextInt(200);
      assertThat(tree.get(probe)).isEqualTo(model.get(probe));
      assertThat(tree.valuesFrom(probe, 7))
          .isEqualTo(model.tailMap(probe).values().stream().limit(7).toList());
      assertThat(earlier.values()).isEqualTo(earlierValues);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rising", "falling", "inward"})
  void staysShallowWhateverTheOrder(String order) {
    var comparisons = new AtomicInteger();
    record Key(int value, AtomicInteger comparisons) implements Comparable<Key> {
      @Override
      public int compareTo(Key other) {
        comparisons.incrementAndGet();
        return Integer.compare(value, other.value);
      }
    }
    int count = 4_096;
    var tree = new SortedTree<Key, Integer>();

    for (int i = 0; i < count; i++) {
      boolean fromTheTop = order.equals("falling") || (order.equals("inward") && i % 2 == 0);
      tree = tree.with(new Key(fromTheTop ? 2 * count - i : i, comparisons), i);
    }

    assertThat(tree.values()).hasSize(count);
    assertThat(comparisons.get() / count).isLessThan(18);
  }
}
