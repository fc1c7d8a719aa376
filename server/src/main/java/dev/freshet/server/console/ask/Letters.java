package dev.freshet.server.console.ask;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.freshet.server.metadata.BrokerImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.message.EnvelopeRequestData;
import org.apache.kafka.common.message.EnvelopeResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Questions and answers as the bytes of an Envelope. A question starts with the epoch of the broker
 * that is asked, which only the nodes of its cluster know, and the number of its kind.
 */
public final class Letters {
  /** New kinds go at the end. */
  private static final List<Class<? extends Question<?>>> KINDS =
      List.of(
          Survey.class, ListSegments.class, ReadRecords.class, ListExtents.class, ReadKeys.class);

  private static final int HEAD_BYTES = Long.BYTES + 1;

  private Letters() {}

  static EnvelopeRequestData seal(Question<?> question, long brokerEpoch) {
    byte[] json = write(question);
    ByteBuffer bytes = ByteBuffer.allocate(HEAD_BYTES + json.length);
    bytes.putLong(brokerEpoch).put((byte) KINDS.indexOf(question.getClass())).put(json);
    return new EnvelopeRequestData().setRequestData(bytes.flip());
  }

  /** Answers another node's question, blocking. */
  public static EnvelopeResponseData reply(LocalBroker node, byte[] letter) {
    BrokerImage self = node.controller().image().broker(node.id());
    ByteBuffer bytes = ByteBuffer.wrap(letter);
    if (letter.length < HEAD_BYTES || self == null || bytes.getLong() != self.epoch()) {
      return refusal(Errors.STALE_BROKER_EPOCH, "it has restarted");
    }
    int kind = Byte.toUnsignedInt(bytes.get());
    if (kind >= KINDS.size()) {
      return refusal(Errors.UNSUPPORTED_VERSION, "it runs an older version");
    }
    try {
      Question<?> question = read(KINDS.get(kind), bytes);
      Object answer = question.answer(node);
      return new EnvelopeResponseData().setResponseData(ByteBuffer.wrap(write(answer)));
    } catch (Unanswered e) {
      return refusal(Errors.NOT_LEADER_OR_FOLLOWER, String.valueOf(e.getMessage()));
    }
  }

  private static EnvelopeResponseData refusal(Errors error, String reason) {
    return new EnvelopeResponseData()
        .setErrorCode(error.code())
        .setResponseData(UTF_8.encode(reason));
  }

  static <A> A open(EnvelopeResponseData reply, Class<A> type) {
    if (reply.errorCode() == Errors.CLUSTER_AUTHORIZATION_FAILED.code()) {
      throw new Unanswered("the brokers' own principal lacks ClusterAction on the cluster");
    }
    if (reply.errorCode() != Errors.NONE.code()) {
      throw new Unanswered(UTF_8.decode(reply.responseData()).toString());
    }
    return read(type, reply.responseData());
  }

  static byte[] write(Object value) {
    try {
      return JSON.std.asBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> T read(Class<? extends T> type, ByteBuffer json) {
    try {
      return JSON.std.beanFrom(type, UTF_8.decode(json).toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
