package dev.freshet.server.controls;

import dev.freshet.server.api.Api;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.protocol.ApiMessage;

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

  @SuppressWarnings("unchecked") // The name of a row tells the type of its requests.
  Api<?> wrap(Api<?> api) {
    return switch (api.name()) {
      case "Fetch" -> fetch((Api<FetchRequestData>) api);
      case "ShareFetch" -> shareFetch((Api<ShareFetchRequestData>) api);
      case "JoinGroup" -> faulty(watched(api, "Heartbeat"));
      case "Heartbeat", "ConsumerGroupHeartbeat", "ShareGroupHeartbeat", "StreamsGroupHeartbeat" ->
          faulty(watched(api, api.name()));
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

  private <Q extends ApiMessage> Api<Q> watched(Api<Q> api, String heartbeatApi) {
    var line = new Presence.Line(host.node().id(), heartbeatApi);
    return api.withHandler(new WatchedHandler<>(api.handler(), presence, line));
  }
}
