package dev.freshet.server.advice;

/** The ways in which stock clients turn a key into a partition. */
enum Partitioner {
  MURMUR2("murmur2", "Java, kafka-python, KafkaJS"),
  CRC32("crc32", "librdkafka: kcat, confluent-kafka"),
  FNV1A("fnv1a", "sarama"),
  FNV1A_REFERENCE("fnv1a-reference", "sarama's NewReferenceHashPartitioner");

  private final String word;
  private final String clients;

  Partitioner(String word, String clients) {
    this.word = word;
    this.clients = clients;
  }

  String clients() {
    return clients;
  }

  /** They differ in the hash, and in what they do about its sign. */
  int partitionOf(Key key, int partitionCount) {
    return switch (this) {
      case MURMUR2 -> (key.murmur2() & Integer.MAX_VALUE) % partitionCount;
      case CRC32 -> Integer.remainderUnsigned(key.crc32(), partitionCount);
      case FNV1A -> Math.abs(key.fnv1a() % partitionCount);
      case FNV1A_REFERENCE -> (key.fnv1a() & Integer.MAX_VALUE) % partitionCount;
    };
  }

  @Override
  public String toString() {
    return word;
  }
}
