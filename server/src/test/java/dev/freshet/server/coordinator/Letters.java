package dev.freshet.server.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;

/** A state machine that only joins the letters written to it. */
final class Letters implements StateMachine<String> {
  final Effects<String> effects;
  String text = "";

  Letters(Effects<String> effects) {
    this.effects = effects;
  }

  void write(String letters, Reply<String> reply) {
    reply.send(effects.write(List.of(letters)) ? text : "too large");
  }

  void read(Reply<String> reply) {
    reply.send(text);
  }

  @Override
  public void apply(String record) {
    text += record;
  }

  @Override
  public void onLoaded() {}

  static final class Codec implements RecordCodec<String> {
    @Override
    public EncodedRecord encode(String record) {
      return new EncodedRecord(record.getBytes(UTF_8), null);
    }

    @Override
    public String decode(ByteBuffer key, ByteBuffer value) {
      return UTF_8.decode(key).toString();
    }
  }
}
