package dev.freshet.server.api.sharefetch;

import dev.freshet.server.api.Api;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData;

/** The rows of this package in the table of APIs. */
public final class ShareFetchApis {
  private ShareFetchApis() {}

  /** The supplier is first called when a share consumer comes. */
  public static List<Api<?>> of(Supplier<Desk> desk) {
    return List.of(
        new Api<ShareFetchRequestData>(
            "ShareFetch",
            78,
            1,
            2,
            0,
            () -> new ShareFetchRequestData(),
            (call, request) -> ShareFetchHandler.handle(desk.get(), call, request),
            () -> ShareFetchHandler.guard()),
        new Api<ShareAcknowledgeRequestData>(
            "ShareAcknowledge",
            79,
            1,
            2,
            0,
            () -> new ShareAcknowledgeRequestData(),
            (call, request) -> ShareAcknowledgeHandler.handle(desk.get(), call, request),
            () -> ShareAcknowledgeHandler.guard()));
  }
}
