package dev.freshet.server.api;

import dev.freshet.server.metadata.MetadataImage;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** Every API that the broker serves. The same rows route requests and answer ApiVersions. */
public final class ApiTable {
  public static final int PRODUCE_KEY = 0;
  public static final int API_VERSIONS_KEY = 18;

  private final Map<Integer, Api<?>> byKey = new TreeMap<>();
  private final ApiVersionsHandler apiVersions;

  /** Adds ApiVersions to the given rows. */
  public ApiTable(List<Api<?>> apis, Supplier<MetadataImage> image) {
    apiVersions = new ApiVersionsHandler(byKey.values(), image);
    add(apiVersions.api());
    for (Api<?> api : apis) {
      add(api);
    }
  }

  private void add(Api<?> api) {
    if (byKey.put(api.key(), api) != null) {
      throw new IllegalArgumentException("Two handlers serve " + api.name());
    }
  }

  public @Nullable Api<?> find(int key) {
    return byKey.get(key);
  }

  /** In the order of their keys. */
  public List<Api<?>> all() {
    return List.copyOf(byKey.values());
  }

  /** The answer, to be sent in version 0, to an ApiVersions of a version that is not served. */
  public ApiMessage unsupportedApiVersions() {
    return apiVersions.unsupportedVersion();
  }
}
