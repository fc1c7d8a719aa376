package dev.freshet.server.metadata;

import org.apache.kafka.common.Uuid;

/** A topic as a request names it. */
public sealed interface TopicRef {
  record ByName(String name) implements TopicRef {}

  record ById(Uuid id) implements TopicRef {}
}
