package dev.freshet.server.network;

import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.Writable;

/** An answer that has been measured and can be written. */
sealed interface Answer {
  /** On the wire, with length prefix and header. */
  int sizeBytes();

  void writeTo(Writable out);

  static Answer of(int correlationId, boolean flexibleHeader, ApiMessage message, short version) {
    ObjectSerializationCache cache = new ObjectSerializationCache();
    int headerBytes = 2 * Integer.BYTES + (flexibleHeader ? 1 : 0);
    return new Message(
        correlationId,
        flexibleHeader,
        message,
        version,
        headerBytes + message.size(cache, version),
        cache);
  }

  /** The {@code cache} has what the generated classes worked out while measuring. */
  record Message(
      int correlationId,
      boolean flexibleHeader,
      ApiMessage message,
      short version,
      int sizeBytes,
      ObjectSerializationCache cache)
      implements Answer {
    @Override
    public void writeTo(Writable out) {
      out.writeInt(sizeBytes - Integer.BYTES);
      out.writeInt(correlationId);
      if (flexibleHeader) {
        out.writeUnsignedVarint(0);
      }
      message.write(out, cache, version);
    }
  }

  /** Only the token of a SASL answer, with no header, as version 0 of the handshake has it. */
  record BareToken(SaslAuthenticateResponseData message) implements Answer {
    @Override
    public int sizeBytes() {
      return Integer.BYTES + message.authBytes().length;
    }

    @Override
    public void writeTo(Writable out) {
      out.writeInt(message.authBytes().length);
      out.writeByteArray(message.authBytes());
    }
  }
}
