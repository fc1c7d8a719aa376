package dev.freshet.server.coordinator;

import org.jspecify.annotations.Nullable;

/** The internal topic that a {@link Coordinator} keeps its records in. Any thread may use it. */
public interface CoordinatorTopic {
  String name();

  /** Whether leadership can come and go while the broker runs, as it does in a cluster. */
  boolean moves();

  /** Zero until the topic is created. */
  int partitionCount();

  /** Returns null if this broker does not lead the partition. */
  @Nullable CoordinatorLog log(int partition);
}
