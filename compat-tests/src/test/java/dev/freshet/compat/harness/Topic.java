package dev.freshet.compat.harness;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** A topic by both of the things that requests call it by. */
public record Topic(String name, Uuid id) {
  public TopicPartition partition(int index) {
    return new TopicPartition(name, index);
  }
}
