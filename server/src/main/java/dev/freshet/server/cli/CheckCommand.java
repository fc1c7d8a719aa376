package dev.freshet.server.cli;

import dev.freshet.server.DataCheck;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.check.CheckReport;
import dev.freshet.storage.disk.LocalDisk;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * {@code freshet check}: verifies a stopped broker's data, and succeeds only if no damage is left.
 */
final class CheckCommand implements CheckReport {
  private static final String REPAIR = "--repair";
  private static final long PROGRESS_INTERVAL_NANOS = 1_000_000_000;
  private static final double MEGABYTE = 1e6;

  private long totalBytes;
  private long checkedBytes;
  private long shownAtNanos = System.nanoTime();
  private int damaged;
  private int repaired;

  private CheckCommand() {}

  static int run(List<String> words) throws UsageException, ConfigException, StartupException {
    List<String> others = words.stream().filter(word -> !word.equals(REPAIR)).toList();
    BrokerConfig config = Arguments.parse(others, Set.of()).brokerConfig();
    return new CheckCommand().check(config, words.contains(REPAIR));
  }

  private int check(BrokerConfig config, boolean repair) throws StartupException {
    try (DataCheck check = DataCheck.open(new LocalDisk(), config, repair, this)) {
      totalBytes = check.sizeBytes();
      System.err.printf(
          Locale.ROOT,
          "Checking %.1f MB in %s%n",
          totalBytes / MEGABYTE,
          count(check.partitionCount(), "partition"));
      check.run();
    } catch (IOException e) {
      Main.complain(
          "The check could not finish: " + e + ". Mend the disk or free space, and run it again.");
      return Main.FAILURE;
    }
    if (damaged > 0) {
      System.out.println(
          "Found "
              + count(damaged, "fault")
              + ". Restore a backup, or run again with "
              + REPAIR
              + ".");
      return Main.FAILURE;
    }
    System.out.println(
        repaired > 0 ? "Repaired " + count(repaired, "fault") + "." : "No damage found.");
    return Main.SUCCESS;
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  @Override
  public void progress(int sizeBytes) {
    checkedBytes += sizeBytes;
    long nowNanos = System.nanoTime();
    if (nowNanos - shownAtNanos >= PROGRESS_INTERVAL_NANOS) {
      shownAtNanos = nowNanos;
      System.err.printf(
          Locale.ROOT,
          "Checked %.1f MB (%d%%)%n",
          checkedBytes / MEGABYTE,
          100 * checkedBytes / Math.max(1, totalBytes));
    }
  }

  @Override
  public void note(String text) {
    System.out.println("Note: " + text);
  }

  @Override
  public void damaged(String text) {
    damaged++;
    System.out.println("Damage: " + text);
  }

  @Override
  public void repaired(String text) {
    repaired++;
    System.out.println("Repaired: " + text);
  }
}
