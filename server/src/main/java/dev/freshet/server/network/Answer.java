package dev.freshet.server.network;

import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.Writable;

/**
 * An answer that has been measured and can be written.
 *
 * @param sizeBytes on the wire, with length prefix and header
 * @param cache what the generated classes worked out while measuring
 */
record Answer(
    int correlationId,
    boolean flexibleHeader,
    ApiMessage message,
    short version,
    int sizeBytes,
    ObjectSerializationCache cache) {

  static Answer of(int correlationId, boolean flexibleHeader, ApiMessage message, short version) {
    ObjectSerializationCache cache = new ObjectSerializationCache();
    int headerBytes = 2 * Integer.BYTES + (flexibleHeader ? 1 : 0);
    return new Answer(
        correlationId,
        flexibleHeader,
        message,
        version,
        headerBytes + message.size(cache, version),
        cache);
  }

  void writeTo(Writable out) {
    out.writeInt(sizeBytes - Integer.BYTES);
    out.writeInt(correlationId);
    if (flexibleHeader) {
      out.writeUnsignedVarint(0);
    }
    message.write(out, cache, version);
  }
}
