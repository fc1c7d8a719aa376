package dev.freshet.storage.simulation;

import dev.freshet.storage.disk.DiskFullException;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.disk.SimulatedDisk;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.segment.DamagedLogException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Chooses the faults of a run, and remembers what they excuse until the next recovery. */
public final class FaultPlan {
  private final SimulatedDisk disk;
  private final Random random;
  private final Set<Fault> planned = EnumSet.noneOf(Fault.class);
  private int faultsAtRecovery;

  public FaultPlan(SimulatedDisk disk, Random random) {
    this.disk = disk;
    this.random = random;
  }

  public void addTo(Choices steps) {
    steps.add("plan a fault", 3, () -> planFault(40));
    steps.add("fill the disk", 1, () -> disk.leaveFree(random.nextInt(1 << random.nextInt(18))));
    steps.add("mend the disk", 3, disk::mend);
  }

  private void planFault(int withinOperations) {
    Fault fault = Choices.oneOf(random, List.of(Fault.values()));
    int operations = random.nextInt(1 + random.nextInt(withinOperations));
    Choices.note("  " + fault + " after " + operations + " operations");
    planned.add(fault);
    disk.plan(fault, operations);
  }

  /** Ends the process in one way or the other, unless a fault has done so. */
  public void crash() {
    if (!disk.isDown()) {
      if (random.nextBoolean()) {
        Choices.note("  power cut");
        planned.add(Fault.POWER_CUT);
        disk.cutPower();
      } else {
        Choices.note("  kill");
        disk.kill();
      }
    }
  }

  /** Takes a step, which may fail only for lack of space or because the disk did. */
  public void attempt(Choices steps) throws Exception {
    try {
      steps.runOne();
    } catch (IOException e) {
      Choices.note("  " + e);
      if (e instanceof DamagedLogException || !(e instanceof DiskFullException || hasStruck())) {
        throw e;
      }
    }
  }

  /** Whether the process has ended or a log is offline, which a full disk does not excuse. */
  public boolean needRestart(List<Log> logs) {
    boolean offline = !logs.stream().allMatch(Log::isOnline);
    if (offline && (!hasStruck() || planned.isEmpty())) {
      throw new AssertionError("A log is offline without a fault");
    }
    return offline || disk.isDown();
  }

  /** Replaces the process, and returns whether no fault struck the start of the new one. */
  public boolean tryStart(boolean withFault, Choices.Step stop, Choices.Step start)
      throws Exception {
    Choices.note("start");
    stop.run();
    disk.restart();
    disk.mend();
    if (withFault) {
      planFault(30);
    }
    int faultsBefore = disk.faultCount();
    try {
      start.run();
    } catch (Exception e) {
      Choices.note("  " + e);
      if (disk.faultCount() == faultsBefore) {
        throw e;
      }
    }
    return disk.faultCount() == faultsBefore;
  }

  private boolean hasStruck() {
    return disk.faultCount() > faultsAtRecovery;
  }

  boolean excusesLossOfUnsyncedBytes() {
    return planned.contains(Fault.POWER_CUT) || planned.contains(Fault.FAILED_SYNC);
  }

  /** Starts afresh, after a recovery that no fault has struck. */
  public void recovered() {
    disk.mend();
    planned.clear();
    faultsAtRecovery = disk.faultCount();
  }
}
