package dev.freshet.storage.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * Runs a simulation once for each seed. {@code -Dseeds=N} sets how many, and {@code -DfirstSeed=S}
 * the first. What a run logs is shown only if it fails.
 */
public final class Seeds {
  private Seeds() {}

  /** One run, which its seed determines. */
  public interface Simulation {
    void run(long seed) throws Exception;
  }

  public static void run(int defaultCount, Simulation simulation) {
    long first = Long.getLong("firstSeed", 0);
    long end = first + Integer.getInteger("seeds", defaultCount);
    for (long seed = first; seed < end; seed++) {
      var logged = new ByteArrayOutputStream();
      Throwable failure = attempt(simulation, seed, logged);
      if (failure != null) {
        System.err.print(logged.toString(UTF_8));
        throw new AssertionError(
            "Seed " + seed + " failed; repeat it with -DfirstSeed=" + seed + " -Dseeds=1", failure);
      }
    }
  }

  /** The failure of the first seed below a limit that has one, or null. */
  public static Throwable firstFailure(int limit, Simulation simulation) {
    Throwable failure = null;
    for (long seed = 0; seed < limit && failure == null; seed++) {
      failure = attempt(simulation, seed, OutputStream.nullOutputStream());
    }
    return failure;
  }

  private static Throwable attempt(Simulation simulation, long seed, OutputStream log) {
    PrintStream console = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      simulation.run(seed);
      return null;
    } catch (Exception | AssertionError e) {
      return e;
    } finally {
      System.setErr(console);
    }
  }
}
