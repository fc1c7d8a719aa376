package dev.freshet.storage.simulation;

import dev.freshet.storage.check.CheckReport;
import java.util.ArrayList;
import java.util.List;

/** Keeps what a check says about damage. */
public final class Findings implements CheckReport {
  public final List<String> damage = new ArrayList<>();

  @Override
  public void progress(int sizeBytes) {}

  @Override
  public void note(String text) {
    Choices.note(text);
  }

  @Override
  public void damaged(String text) {
    damage.add(text);
  }

  @Override
  public void repaired(String text) {
    damage.add(text);
  }
}
