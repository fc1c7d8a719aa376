package dev.freshet.server.advice;

/**
 * A key in one partition.
 *
 * @param seen in how many sampled records
 * @param records how many records of the partition those stand for
 */
record Sighting(Key key, int partition, int seen, double records) {
  Sighting plus(Sighting other) {
    return new Sighting(key, partition, seen + other.seen, records + other.records);
  }
}
