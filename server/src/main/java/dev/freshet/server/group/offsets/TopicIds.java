package dev.freshet.server.group.offsets;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Tells which topics exist now. Any thread may use it. */
@FunctionalInterface
public interface TopicIds {
  /** Returns null if no topic has the name. */
  @Nullable Uuid idOf(String topic);
}
