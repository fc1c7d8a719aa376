package dev.freshet.server.controls;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** Tells {@link Presence} of the joins and heartbeats that a handler serves. */
final class WatchedHandler<Q extends ApiMessage> implements Handler<Q> {
  /** The epoch is 0 in the classic protocol. */
  private record Sender(String groupId, String memberId, int epoch) {}

  private final Handler<Q> handler;
  private final Presence presence;
  private final Presence.Line line;

  WatchedHandler(Handler<Q> handler, Presence presence, Presence.Line line) {
    this.handler = handler;
    this.presence = presence;
    this.line = line;
  }

  @Override
  public CompletableFuture<ApiMessage> handle(Call call, Q request) {
    Sender sender = senderOf(request);
    presence.heard(sender.groupId(), sender.memberId(), call, line);
    return handler.handle(call, request).thenApply(answer -> noted(call, sender, answer));
  }

  private static Sender senderOf(ApiMessage request) {
    if (request instanceof JoinGroupRequestData join) {
      return new Sender(join.groupId(), join.memberId(), 0);
    } else if (request instanceof HeartbeatRequestData beat) {
      return new Sender(beat.groupId(), beat.memberId(), 0);
    } else if (request instanceof ConsumerGroupHeartbeatRequestData beat) {
      return new Sender(beat.groupId(), beat.memberId(), beat.memberEpoch());
    } else if (request instanceof ShareGroupHeartbeatRequestData beat) {
      return new Sender(beat.groupId(), beat.memberId(), beat.memberEpoch());
    }
    var beat = (StreamsGroupHeartbeatRequestData) request;
    return new Sender(beat.groupId(), beat.memberId(), beat.memberEpoch());
  }

  private ApiMessage noted(Call call, Sender sender, ApiMessage answer) {
    if (answer instanceof JoinGroupResponseData joined) {
      presence.named(sender.groupId(), joined.memberId(), call, line);
    } else if (answer instanceof ConsumerGroupHeartbeatResponseData beat) {
      presence.named(sender.groupId(), Objects.requireNonNullElse(beat.memberId(), ""), call, line);
      beat.setErrorCode(errorFor(sender, beat.errorCode()));
    } else if (answer instanceof ShareGroupHeartbeatResponseData beat) {
      beat.setErrorCode(errorFor(sender, beat.errorCode()));
    } else if (answer instanceof StreamsGroupHeartbeatResponseData beat) {
      beat.setErrorCode(errorFor(sender, beat.errorCode()));
    }
    return answer;
  }

  /**
   * A member whose group went with a reset would give up for good. Told that it is unknown, it
   * joins again.
   */
  private short errorFor(Sender sender, short error) {
    boolean orphaned =
        error == Errors.GROUP_ID_NOT_FOUND.code()
            && sender.epoch() > 0
            && presence.isFromBeforeReset(sender.groupId(), sender.memberId());
    return orphaned ? Errors.UNKNOWN_MEMBER_ID.code() : error;
  }
}
