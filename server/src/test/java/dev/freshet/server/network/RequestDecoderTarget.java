package dev.freshet.server.network;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.security.acl.Authorizer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.utils.Utils;

/**
 * Fuzzes the decoding of every API that brokers serve from a row of the table, Freshet's or not. A
 * frame must be refused, or give the request that Kafka's own reader makes of it.
 */
public final class RequestDecoderTarget {
  private static final int MIN_FRAME_BYTES = 8;
  private static final AtomicReference<ApiMessage> DECODED = new AtomicReference<>();
  private static final List<ApiKeys> APIS =
      ApiKeys.brokerApis().stream().filter(api -> api != ApiKeys.API_VERSIONS).toList();
  private static final ApiTable TABLE =
      new ApiTable(
          APIS.stream().<Api<?>>map(RequestDecoderTarget::row).toList(),
          () -> null,
          Authorizer.NONE);

  private RequestDecoderTarget() {}

  /** An empty request of each API in each version. */
  public static List<byte[]> seeds() {
    var seeds = new ArrayList<byte[]>();
    for (ApiKeys api : APIS) {
      for (short version : api.allVersions()) {
        var header = new RequestHeaderData().setRequestApiKey(api.id).setRequestApiVersion(version);
        ByteBuffer frame =
            RequestUtils.serialize(
                header, api.requestHeaderVersion(version), api.messageType.newRequest(), version);
        seeds.add(Utils.toArray(frame));
      }
    }
    return seeds;
  }

  public static void fuzzerTestOneInput(byte[] frame) {
    // The table answers ApiVersions itself, from metadata that is not here.
    if (frame.length < MIN_FRAME_BYTES
        || ByteBuffer.wrap(frame).getShort() == ApiTable.API_VERSIONS_KEY) {
      return;
    }
    try {
      new Exchange(null, null, Runnable::run, exchange -> {}, new CompletableFuture<>(), 0)
          .start(ByteBuffer.wrap(frame), TABLE);
    } catch (RefusedRequestException refused) {
      return;
    }
    ApiMessageType type = ApiMessageType.fromApiKey(DECODED.get().apiKey());
    short version = ByteBuffer.wrap(frame).getShort(Short.BYTES);
    var reference = new ByteBufferAccessor(ByteBuffer.wrap(frame));
    new RequestHeaderData().read(reference, type.requestHeaderVersion(version));
    ApiMessage expected = type.newRequest();
    expected.read(reference, version);
    if (!DECODED.get().equals(expected)) { // A request that holds a NaN equals nothing.
      assertThat(DECODED.get()).hasToString(expected.toString());
    }
  }

  private static Api<ApiMessage> row(ApiKeys api) {
    int firstFlexible =
        api.allVersions().stream()
            .filter(version -> api.requestHeaderVersion(version) == 2)
            .mapToInt(Short::intValue)
            .min()
            .orElse(Api.NEVER_FLEXIBLE);
    return new Api<>(
        api.name,
        api.id,
        api.oldestVersion(),
        api.latestVersion(),
        firstFlexible,
        api.messageType::newRequest,
        (call, request) -> {
          DECODED.set(request);
          return completedFuture(request);
        },
        () -> null);
  }
}
