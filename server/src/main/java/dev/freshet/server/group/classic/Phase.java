package dev.freshet.server.group.classic;

/** Where a classic group is in its cycle of rebalances. */
enum Phase {
  EMPTY("Empty"),
  /** Members are being waited for to join. */
  JOINING("PreparingRebalance"),
  /** The leader is being waited for to hand in the assignment. */
  SYNCING("CompletingRebalance"),
  STABLE("Stable");

  /** The name that clients know it by. */
  final String state;

  Phase(String state) {
    this.state = state;
  }
}
