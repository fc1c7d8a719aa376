package dev.freshet.storage.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * The steps of a workload, of which one is drawn at a time. Each run weighs them anew, so that some
 * runs dwell on a few steps and reach states that an even mix would not.
 */
public final class Choices {
  private final Random random;
  private final List<Named> tickets = new ArrayList<>();

  /** Something that a workload does. */
  public interface Step {
    void run() throws Exception;
  }

  private record Named(String name, Step step) {}

  public Choices(Random random) {
    this.random = random;
  }

  public void add(String name, int weight, Step step) {
    tickets.addAll(Collections.nCopies(weight * (1 + random.nextInt(4)), new Named(name, step)));
  }

  public void runOne() throws Exception {
    Named drawn = oneOf(random, tickets);
    note(drawn.name());
    drawn.step().run();
  }

  public static <T> T oneOf(Random random, List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  /** Adds a line to the story that is shown if the run fails. */
  public static void note(String line) {
    System.err.println(line);
  }
}
