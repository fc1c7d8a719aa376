package dev.freshet.server.runtime;

import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;

/** Makes the ids of clusters, folders and topics. */
public final class Ids {
  private Ids() {}

  /** A random id whose text does not start with a hyphen, which tools would take for an option. */
  public static Uuid random(RandomGenerator random) {
    Uuid id;
    do {
      id = new Uuid(random.nextLong(), random.nextLong());
    } while (id.getMostSignificantBits() == 0 || id.toString().startsWith("-"));
    return id;
  }
}
