package dev.freshet.server.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.Features;
import dev.freshet.server.metadata.MetadataImage;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.protocol.Errors;

/**
 * ApiVersions. Version 3 names the client's software and adds features; 4 may show a feature whose
 * lowest level is 0; 5 lets the client say which node of which cluster it means to reach.
 */
final class ApiVersionsHandler implements Handler<ApiVersionsRequestData> {
  private final Collection<Api<?>> apis;
  private final Supplier<MetadataImage> image;

  ApiVersionsHandler(Collection<Api<?>> apis, Supplier<MetadataImage> image) {
    this.apis = apis;
    this.image = image;
  }

  Api<ApiVersionsRequestData> api() {
    return new Api<>(
        "ApiVersions",
        ApiTable.API_VERSIONS_KEY,
        0,
        5,
        3,
        () -> new ApiVersionsRequestData(),
        this,
        () ->
            Guard.open(
                (request, version, error) ->
                    new ApiVersionsResponseData().setErrorCode(error.code())));
  }

  @Override
  public CompletableFuture<ApiVersionsResponseData> handle(
      Call call, ApiVersionsRequestData request) {
    Errors error = check(request, call.version());
    ApiVersionsResponseData response = new ApiVersionsResponseData().setErrorCode(error.code());
    if (error == Errors.NONE) {
      for (Api<?> api : apis) {
        if (api.key() != ApiTable.ENVELOPE_KEY) {
          response.apiKeys().add(rangeOf(api));
        }
      }
      if (call.version() >= 3) {
        Features.announce(response, call.version());
      }
    }
    return completedFuture(response);
  }

  ApiVersionsResponseData unsupportedVersion() {
    ApiVersionsResponseData response =
        new ApiVersionsResponseData().setErrorCode(Errors.UNSUPPORTED_VERSION.code());
    response.apiKeys().add(rangeOf(api()));
    return response;
  }

  private Errors check(ApiVersionsRequestData request, short version) {
    if (version >= 3
        && !(isLabel(request.clientSoftwareName()) && isLabel(request.clientSoftwareVersion()))) {
      return Errors.INVALID_REQUEST;
    }
    boolean namesCluster = request.clusterId() != null;
    if (namesCluster != (request.nodeId() != -1)) {
      return Errors.INVALID_REQUEST;
    }
    MetadataImage current = image.get();
    boolean misrouted =
        namesCluster
            && !(request.clusterId().equals(current.clusterId())
                && request.nodeId() == current.brokerConfig().nodeId());
    return misrouted ? Errors.REBOOTSTRAP_REQUIRED : Errors.NONE;
  }

  /** ASCII letters and digits, with dots and hyphens between them. */
  private static boolean isLabel(String text) {
    for (int index = 0; index < text.length(); index++) {
      char each = text.charAt(index);
      boolean inner = index > 0 && index < text.length() - 1;
      if (!(each < 128 && Character.isLetterOrDigit(each))
          && !(inner && (each == '.' || each == '-'))) {
        return false;
      }
    }
    return !text.isEmpty();
  }

  private static ApiVersion rangeOf(Api<?> api) {
    // Older librdkafka stops compressing unless Produce is offered from version 0.
    int minVersion = api.key() == ApiTable.PRODUCE_KEY ? 0 : api.minVersion();
    return new ApiVersion()
        .setApiKey((short) api.key())
        .setMinVersion((short) minVersion)
        .setMaxVersion((short) api.maxVersion());
  }
}
