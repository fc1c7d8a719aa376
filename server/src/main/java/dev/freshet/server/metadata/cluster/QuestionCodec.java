package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.ClusterRecordCodec;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.LogPositions.Position;
import dev.freshet.server.metadata.cluster.Question.Answer;
import dev.freshet.server.metadata.cluster.Question.ChangeIsr;
import dev.freshet.server.metadata.cluster.Question.Heartbeat;
import dev.freshet.server.metadata.cluster.Question.Leave;
import dev.freshet.server.metadata.cluster.Question.LogEnd;
import dev.freshet.server.metadata.cluster.Question.Register;
import dev.freshet.server.metadata.cluster.Question.Report;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * The bytes of questions and answers: a type and then fields, big-endian. Type 0 is the
 * controller's own. A new layout takes a new type.
 */
final class QuestionCodec {
  private static final int REGISTER = 1;
  private static final int HEARTBEAT = 2;
  private static final int LEAVE = 3;
  private static final int CHANGE_ISR = 4;
  private static final int REPORT = 5;

  private QuestionCodec() {}

  static byte[] encode(Question question) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      write(out, question);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void write(DataOutputStream out, Question question) throws IOException {
    if (question instanceof Register register) {
      out.writeByte(REGISTER);
      ClusterRecordCodec.writeBroker(out, register.broker());
      out.writeInt(register.supportedLevel());
      out.writeLong(register.replacedEpoch());
      out.writeLong(register.cleanEpoch());
    } else if (question instanceof Heartbeat beat) {
      begin(out, HEARTBEAT, beat.nodeId(), beat.epoch()).writeBoolean(beat.wantsIn());
    } else if (question instanceof Leave leave) {
      begin(out, LEAVE, leave.nodeId(), leave.epoch()).writeBoolean(leave.now());
    } else if (question instanceof ChangeIsr request) {
      begin(out, CHANGE_ISR, request.nodeId(), request.epoch()).writeInt(request.changes().size());
      for (IsrChange change : request.changes()) {
        writeChange(out, change);
      }
    } else {
      Report report = (Report) question;
      begin(out, REPORT, report.nodeId(), report.epoch()).writeInt(report.ends().size());
      for (LogEnd end : report.ends()) {
        writeEnd(out, end);
      }
    }
  }

  static Question decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    int type = in.get();
    return switch (type) {
      case REGISTER ->
          new Register(ClusterRecordCodec.readBroker(in), in.getInt(), in.getLong(), in.getLong());
      case HEARTBEAT -> new Heartbeat(in.getInt(), in.getLong(), in.get() != 0);
      case LEAVE -> new Leave(in.getInt(), in.getLong(), in.get() != 0);
      case CHANGE_ISR ->
          new ChangeIsr(in.getInt(), in.getLong(), readList(in, QuestionCodec::readChange));
      case REPORT -> new Report(in.getInt(), in.getLong(), readList(in, QuestionCodec::readEnd));
      default ->
          throw new IllegalArgumentException("A newer Freshet asked a question of type " + type);
    };
  }

  static byte[] encodeAnswer(Answer answer) {
    ByteBuffer out = ByteBuffer.allocate(12 + 2 * answer.errors().size());
    out.putLong(answer.sequence()).putInt(answer.errors().size());
    answer.errors().forEach(error -> out.putShort(error.code()));
    return out.array();
  }

  static Answer decodeAnswer(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new Answer(in.getLong(), readList(in, rest -> Errors.forCode(rest.getShort())));
  }

  private static DataOutputStream begin(DataOutputStream out, int type, int nodeId, long epoch)
      throws IOException {
    out.writeByte(type);
    out.writeInt(nodeId);
    out.writeLong(epoch);
    return out;
  }

  private static void writeChange(DataOutputStream out, IsrChange change) throws IOException {
    writePartition(out, new PartitionId(change.topicId(), change.partition()));
    out.writeInt(change.leaderEpoch());
    out.writeInt(change.partitionEpoch());
    out.writeInt(change.isr().size());
    for (var member : new TreeMap<>(change.isr()).entrySet()) {
      out.writeInt(member.getKey());
      out.writeLong(member.getValue());
    }
  }

  private static IsrChange readChange(ByteBuffer in) {
    PartitionId id = readPartition(in);
    int leaderEpoch = in.getInt();
    int partitionEpoch = in.getInt();
    Map<Integer, Long> isr = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      isr.put(in.getInt(), in.getLong());
    }
    return new IsrChange(id.topicId(), id.index(), leaderEpoch, partitionEpoch, isr);
  }

  private static void writeEnd(DataOutputStream out, LogEnd end) throws IOException {
    writePartition(out, end.partition());
    out.writeInt(end.leaderEpoch());
    Position position = end.position();
    out.writeBoolean(position != null);
    if (position != null) {
      out.writeInt(position.lastEpoch());
      out.writeLong(position.endOffset());
      out.writeBoolean(position.whole());
    }
  }

  private static LogEnd readEnd(ByteBuffer in) {
    return new LogEnd(
        readPartition(in),
        in.getInt(),
        in.get() == 0 ? null : new Position(in.getInt(), in.getLong(), in.get() != 0));
  }

  private static void writePartition(DataOutputStream out, PartitionId id) throws IOException {
    out.writeLong(id.topicId().getMostSignificantBits());
    out.writeLong(id.topicId().getLeastSignificantBits());
    out.writeInt(id.index());
  }

  private static PartitionId readPartition(ByteBuffer in) {
    return new PartitionId(new Uuid(in.getLong(), in.getLong()), in.getInt());
  }

  private static <T> List<T> readList(ByteBuffer in, Function<ByteBuffer, T> item) {
    List<T> items = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      items.add(item.apply(in));
    }
    return items;
  }
}
