package dev.freshet.server.controls;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Peer;
import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.sasl.SaslSession;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A call in which some partitions give an error. */
record FaultyCall(Call call, BiFunction<String, Integer, Errors> errors) implements Call {
  @Override
  public Errors faultAt(String topic, int partition) {
    Errors earlier = call.faultAt(topic, partition);
    return earlier != Errors.NONE ? earlier : errors.apply(topic, partition);
  }

  @Override
  public short version() {
    return call.version();
  }

  @Override
  public String clientId() {
    return call.clientId();
  }

  @Override
  public Peer peer() {
    return call.peer();
  }

  @Override
  public Access access() {
    return call.access();
  }

  @Override
  public @Nullable SaslSession sasl() {
    return call.sasl();
  }

  @Override
  public Executor loop() {
    return call.loop();
  }

  @Override
  public void tookEffect() {
    call.tookEffect();
  }

  @Override
  public void holds(long sizeBytes) {
    call.holds(sizeBytes);
  }

  @Override
  public void pauseRequests(int durationMs) {
    call.pauseRequests(durationMs);
  }

  @Override
  public void dropAnswer() {
    call.dropAnswer();
  }

  @Override
  public void sendsFromFiles(List<SlicedRecords> records) {
    call.sendsFromFiles(records);
  }

  @Override
  public void onAbandoned(Runnable action) {
    call.onAbandoned(action);
  }

  @Override
  public CompletionStage<Void> connectionEnd() {
    return call.connectionEnd();
  }
}
