package dev.freshet.storage.log;

/** What a log starts with: nothing, or what {@link LogRecovery} found. */
record LogContents(
    Segments segments,
    LogEnd end,
    LogMarks marks,
    Producers producers,
    LeaderEpochs epochs,
    Snapshots snapshots) {

  static LogContents empty(LogMarks marks) {
    return new LogContents(
        Segments.NONE, LogEnd.EMPTY, marks, new Producers(), LeaderEpochs.NONE, new Snapshots());
  }
}
