package dev.freshet.server.quorum;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/** What one node can ask of a controller. Each is a unary gRPC method, from bytes to bytes. */
enum Call {
  /** Who are you, and of which cluster? The only call that crosses clusters. */
  HELLO,
  /** A long poll for a change in who votes, or in whether the controller leads. */
  WATCH,

  // To the leader
  ADMIT,
  /** A long poll for entries. */
  FETCH,
  APPEND,
  LATEST_SEQUENCE,
  ASK,
  DESCRIBE,
  JOIN,
  ADD_VOTER,
  REMOVE_VOTER,

  // Ratis' own messages
  REQUEST_VOTE,
  APPEND_ENTRIES,
  INSTALL_SNAPSHOT,
  START_ELECTION;

  /** A change to any message makes a new service. */
  static final String SERVICE = "freshet.quorum.v1";

  static final int MAX_MESSAGE_BYTES = 65 << 20;

  MethodDescriptor<byte[], byte[]> method() {
    var marshaller = new AsItIs();
    return MethodDescriptor.newBuilder(marshaller, marshaller)
        .setType(MethodDescriptor.MethodType.UNARY)
        .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, name()))
        .build();
  }

  private static final class AsItIs implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
    }

    @Override
    public byte[] parse(InputStream message) {
      try {
        return message.readAllBytes();
      } catch (IOException e) {
        throw Status.INTERNAL.withCause(e).asRuntimeException();
      }
    }
  }
}
