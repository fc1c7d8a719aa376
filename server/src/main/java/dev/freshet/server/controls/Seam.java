package dev.freshet.server.controls;

import dev.freshet.server.api.Api;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** The one place where the controls touch a broker's requests: around the rows of its table. */
final class Seam {
  private final Host host;
  private final Presence presence;
  private final Faults faults;

  Seam(Host host, Presence presence, Faults faults) {
    this.host = host;
    this.presence = presence;
    this.faults = faults;
  }

  /** A fault with its API spelled as in the table; refuses one that could never hit. */
  static Fault checked(Fault fault, List<Api<?>> apis) {
    String wanted = fault.api();
    if (wanted == null) {
      return fault;
    }
    List<String> names = apis.stream().map(Api::name).sorted().toList();
    String api =
        names.stream()
            .filter(wanted.replace("_", "")::equalsIgnoreCase)
            .findAny()
            .orElseThrow(
                () ->
                    ControlException.invalid(
                        "No fault can hit the API "
                            + ControlException.quoted(wanted)
                            + ". Use one of "
                            + String.join(", ", names)
                            + "."));
    if (fault.isScoped() && !Layouts.APIS.contains(api)) {
      throw ControlException.invalid(
          "A fault cannot pick "
              + api
              + " requests by topic or partition, only "
              + String.join(", ", Layouts.APIS)
              + ".");
    }
    if (fault.partition() != null && !Layouts.of(api).hasPartitions()) {
      throw ControlException.invalid(
          api + " requests name no partitions. Leave the partition out.");
    }
    return fault.api(api);
  }

  @SuppressWarnings("unchecked") // The name of a row tells the type of its requests.
  Api<?> wrap(Api<?> api) {
    return switch (api.name()) {
      case "Fetch" -> fetch((Api<FetchRequestData>) api);
      case "ShareFetch" -> shareFetch((Api<ShareFetchRequestData>) api);
      case "JoinGroup" -> faulty(join((Api<JoinGroupRequestData>) api));
      case "Heartbeat" -> faulty(heartbeat((Api<HeartbeatRequestData>) api));
      case "ConsumerGroupHeartbeat" ->
          faulty(consumerHeartbeat((Api<ConsumerGroupHeartbeatRequestData>) api));
      case "ShareGroupHeartbeat" ->
          faulty(shareHeartbeat((Api<ShareGroupHeartbeatRequestData>) api));
      case "StreamsGroupHeartbeat" ->
          faulty(streamsHeartbeat((Api<StreamsGroupHeartbeatRequestData>) api));
      default -> faulty(api);
    };
  }

  private <Q extends ApiMessage> Api<Q> faulty(Api<Q> api) {
    return api.withHandler(new FaultyHandler<>(api, host, faults));
  }

  private Api<FetchRequestData> fetch(Api<FetchRequestData> api) {
    return api.withHandler(new FaultyFetch(new FaultyHandler<>(api, host, faults), faults));
  }

  private Api<ShareFetchRequestData> shareFetch(Api<ShareFetchRequestData> api) {
    return api.withHandler(
        new FaultyShareFetch(new FaultyHandler<>(api, host, faults), host, faults));
  }

  private Api<JoinGroupRequestData> join(Api<JoinGroupRequestData> api) {
    var line = new Presence.Line(host.node().id(), "Heartbeat");
    return api.withHandler(
        (call, request) -> {
          presence.heard(request.groupId(), request.memberId(), call, line);
          return api.handler()
              .handle(call, request)
              .thenApply(
                  answer -> {
                    presence.named(
                        request.groupId(), ((JoinGroupResponseData) answer).memberId(), call, line);
                    return answer;
                  });
        });
  }

  private Api<HeartbeatRequestData> heartbeat(Api<HeartbeatRequestData> api) {
    var line = new Presence.Line(host.node().id(), api.name());
    return api.withHandler(
        (call, request) -> {
          presence.heard(request.groupId(), request.memberId(), call, line);
          return api.handler().handle(call, request);
        });
  }

  private Api<ConsumerGroupHeartbeatRequestData> consumerHeartbeat(
      Api<ConsumerGroupHeartbeatRequestData> api) {
    var line = new Presence.Line(host.node().id(), api.name());
    return api.withHandler(
        (call, request) -> {
          presence.heard(request.groupId(), request.memberId(), call, line);
          return api.handler()
              .handle(call, request)
              .thenApply(ConsumerGroupHeartbeatResponseData.class::cast)
              .thenApply(
                  answer -> {
                    presence.named(
                        request.groupId(),
                        Objects.requireNonNullElse(answer.memberId(), ""),
                        call,
                        line);
                    return isOrphan(
                            answer.errorCode(),
                            request.groupId(),
                            request.memberId(),
                            request.memberEpoch())
                        ? answer.setErrorCode(Errors.UNKNOWN_MEMBER_ID.code())
                        : answer;
                  });
        });
  }

  private Api<ShareGroupHeartbeatRequestData> shareHeartbeat(
      Api<ShareGroupHeartbeatRequestData> api) {
    var line = new Presence.Line(host.node().id(), api.name());
    return api.withHandler(
        (call, request) -> {
          presence.heard(request.groupId(), request.memberId(), call, line);
          return api.handler()
              .handle(call, request)
              .thenApply(ShareGroupHeartbeatResponseData.class::cast)
              .thenApply(
                  answer ->
                      isOrphan(
                              answer.errorCode(),
                              request.groupId(),
                              request.memberId(),
                              request.memberEpoch())
                          ? answer.setErrorCode(Errors.UNKNOWN_MEMBER_ID.code())
                          : answer);
        });
  }

  private Api<StreamsGroupHeartbeatRequestData> streamsHeartbeat(
      Api<StreamsGroupHeartbeatRequestData> api) {
    var line = new Presence.Line(host.node().id(), api.name());
    return api.withHandler(
        (call, request) -> {
          presence.heard(request.groupId(), request.memberId(), call, line);
          return api.handler()
              .handle(call, request)
              .thenApply(StreamsGroupHeartbeatResponseData.class::cast)
              .thenApply(
                  answer ->
                      isOrphan(
                              answer.errorCode(),
                              request.groupId(),
                              request.memberId(),
                              request.memberEpoch())
                          ? answer.setErrorCode(Errors.UNKNOWN_MEMBER_ID.code())
                          : answer);
        });
  }

  /** A member whose group is gone gives up for good, whereas one that is unknown joins again. */
  private boolean isOrphan(short error, String groupId, String memberId, int epoch) {
    return error == Errors.GROUP_ID_NOT_FOUND.code()
        && epoch > 0
        && presence.isFromBeforeReset(groupId, memberId);
  }
}
