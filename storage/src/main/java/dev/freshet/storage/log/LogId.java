package dev.freshet.storage.log;

/** Which log: a partition of one life of a topic. The topic id is in Kafka's text form. */
public record LogId(String topic, int partition, String topicId) {
  /** The name of the partition's folder, which later lives of the topic reuse. */
  public String name() {
    return topic + "-" + partition;
  }
}
