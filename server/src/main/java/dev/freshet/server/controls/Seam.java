package dev.freshet.server.controls;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Handler;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.ApiMessage;

/** The one place where the controls touch a broker's requests: around the rows of its table. */
final class Seam {
  private final Seat seat;
  private final Faults faults;

  Seam(Seat seat, Faults faults) {
    this.seat = seat;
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
      case "JoinGroup" -> faulty(join((Api<JoinGroupRequestData>) api));
      case "Heartbeat" -> faulty(heartbeat((Api<HeartbeatRequestData>) api));
      case "ConsumerGroupHeartbeat" ->
          faulty(consumerHeartbeat((Api<ConsumerGroupHeartbeatRequestData>) api));
      default -> faulty(api);
    };
  }

  private <Q extends ApiMessage> Api<Q> faulty(Api<Q> api) {
    return api.withHandler(new FaultyHandler<>(api, seat.host(), faults));
  }

  private Api<FetchRequestData> fetch(Api<FetchRequestData> api) {
    return api.withHandler(new FaultyFetch(new FaultyHandler<>(api, seat.host(), faults), faults));
  }

  private Api<JoinGroupRequestData> join(Api<JoinGroupRequestData> api) {
    Presence presence = seat.presence();
    Handler<JoinGroupRequestData> noting =
        (call, request) -> {
          presence.heard(request.groupId(), request.memberId(), call, "Heartbeat");
          return api.handler()
              .handle(call, request)
              .thenApply(
                  answer -> {
                    presence.named(
                        request.groupId(),
                        ((JoinGroupResponseData) answer).memberId(),
                        call,
                        "Heartbeat");
                    return answer;
                  });
        };
    return api.withHandler(noting);
  }

  private Api<HeartbeatRequestData> heartbeat(Api<HeartbeatRequestData> api) {
    return api.withHandler(
        (call, request) -> {
          seat.presence().heard(request.groupId(), request.memberId(), call, api.name());
          return api.handler().handle(call, request);
        });
  }

  private Api<ConsumerGroupHeartbeatRequestData> consumerHeartbeat(
      Api<ConsumerGroupHeartbeatRequestData> api) {
    Presence presence = seat.presence();
    return api.withHandler(
        (call, request) -> {
          presence.heard(request.groupId(), request.memberId(), call, api.name());
          return api.handler()
              .handle(call, request)
              .thenApply(
                  answer -> {
                    String memberId = ((ConsumerGroupHeartbeatResponseData) answer).memberId();
                    presence.named(
                        request.groupId(), memberId == null ? "" : memberId, call, api.name());
                    return answer;
                  });
        });
  }
}
