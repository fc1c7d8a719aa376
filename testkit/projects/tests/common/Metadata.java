package common;

import java.nio.ByteBuffer;

/** The Metadata exchange of version 1 about no topic, for projects that have no Kafka client. */
public final class Metadata {
  private Metadata() {}

  public static byte[] request() {
    var frame = ByteBuffer.allocate(18).putInt(14);
    return frame.putShort((short) 3).putShort((short) 1).array(); // All further fields are zero.
  }

  /** Reads an answer without its length. */
  public static int brokersIn(byte[] answer) {
    return ByteBuffer.wrap(answer).getInt(Integer.BYTES);
  }
}
