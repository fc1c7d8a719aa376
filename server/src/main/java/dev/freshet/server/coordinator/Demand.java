package dev.freshet.server.coordinator;

import dev.freshet.server.runtime.HeapBudget.Step;

/**
 * What a request wants memory for. As a coordinator's memory fills, these are refused one after
 * another, so that a flood of one kind leaves room for those that are already there.
 */
public enum Demand {
  /** A group or a transactional id that does not exist yet. */
  NEW_ID(6, Step.NEWCOMER, "new ids"),

  /** Another member of a group that exists. */
  NEW_MEMBER(7, Step.MEMBER, "new ids and new members"),

  /** One more entry, such as an offset for another partition. */
  GROWTH(8, Step.ENTRY, "new ids, new members and new entries"),

  /**
   * What admitted clients need to go on: a rebalance, or a transaction. It draws on a reserve
   * beyond the budget, which a flood of newcomers cannot reach.
   */
  UPKEEP(9, Step.UPKEEP, "whatever would add to it");

  /** How much of the budget may be in use. */
  final int eighths;

  /** Its place in the budget of the whole heap. */
  final Step step;

  /** All that is refused by the time that this is. */
  final String refused;

  Demand(int eighths, Step step, String refused) {
    this.eighths = eighths;
    this.step = step;
    this.refused = refused;
  }
}
