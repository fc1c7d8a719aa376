package dev.freshet.storage.disk;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The names in a simulated directory. Until a sync, each change can be lost on its own. */
final class SimulatedDirectory implements SimulatedNode {
  private final Map<String, SimulatedNode> cached = new TreeMap<>();
  private final Map<String, SimulatedNode> stored = new TreeMap<>();
  private final List<Move> unsynced = new ArrayList<>();

  /** Gives a node a name in place of the one that it had; a null name deletes it. */
  private record Move(SimulatedNode node, String name) {
    void applyTo(Map<String, SimulatedNode> names) {
      names.values().remove(node);
      if (name != null) {
        names.put(name, node);
      }
    }
  }

  SimulatedNode get(String name) {
    return cached.get(name);
  }

  List<String> names() {
    return new ArrayList<>(cached.keySet());
  }

  void name(SimulatedNode node, String name) {
    Move move = new Move(node, name);
    move.applyTo(cached);
    unsynced.add(move);
  }

  void remove(SimulatedNode node) {
    name(node, null);
  }

  @Override
  public void sync() {
    unsynced.forEach(move -> move.applyTo(stored));
    unsynced.clear();
  }

  @Override
  public void failSync(Random random) {
    // The changes stay as unsafe as they were.
  }

  @Override
  public void losePower(Random random) {
    double lossRate = random.nextInt(5) / 4.0;
    unsynced.removeIf(move -> random.nextDouble() < lossRate);
    sync();
    cached.clear();
    cached.putAll(stored);
    cached.values().forEach(node -> node.losePower(random));
  }

  @Override
  public long usedBytes() {
    long total = 0;
    for (SimulatedNode node : cached.values()) {
      total += node.usedBytes();
    }
    return total;
  }
}
