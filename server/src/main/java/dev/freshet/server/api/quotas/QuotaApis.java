package dev.freshet.server.api.quotas;

import static dev.freshet.server.security.acl.Operation.ALTER_CONFIGS;
import static dev.freshet.server.security.acl.Operation.DESCRIBE_CONFIGS;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.AccessImage;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.runtime.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** The table rows of this package's handlers, and the way to put quotas on other rows. */
public final class QuotaApis {
  private static final Set<String> LIMITED = Set.of("Produce", "Fetch", "ShareFetch");

  private final Controller controller;
  private final Clock clock;
  private volatile @Nullable Throttling throttling;

  private QuotaApis(Controller controller, Clock clock) {
    this.controller = controller;
    this.clock = clock;
  }

  /** The given rows with quotas on those that carry records, and this package's own. */
  public static List<Api<?>> around(List<Api<?>> apis, Controller controller, Clock clock) {
    var quotas = new QuotaApis(controller, clock);
    List<Api<?>> all = new ArrayList<>();
    for (Api<?> api : apis) {
      all.add(LIMITED.contains(api.name()) ? quotas.limit(api) : api);
    }
    all.add(
        new Api<DescribeClientQuotasRequestData>(
            "DescribeClientQuotas",
            48,
            0,
            1,
            1,
            () -> new DescribeClientQuotasRequestData(),
            (call, request) -> DescribeClientQuotasHandler.handle(controller.image(), request),
            () -> Guard.onCluster(DESCRIBE_CONFIGS, DescribeClientQuotasHandler::refuse)));
    all.add(
        new Api<AlterClientQuotasRequestData>(
            "AlterClientQuotas",
            49,
            0,
            1,
            1,
            () -> new AlterClientQuotasRequestData(),
            (call, request) -> AlterClientQuotasHandler.handle(controller, request),
            () -> Guard.onCluster(ALTER_CONFIGS, AlterClientQuotasHandler::refuse)));
    return all;
  }

  /** While no quota is set, this costs a request one look at the image. */
  private <Q extends ApiMessage> Api<Q> limit(Api<Q> api) {
    Handler<Q> handler = api.handler();
    return api.withHandler(
        (call, request) -> {
          AccessImage image = controller.image().access();
          return image.hasQuotas()
              ? throttling().serve(image, call, request, handler)
              : handler.handle(call, request);
        });
  }

  private Throttling throttling() {
    Throttling made = throttling;
    return made != null ? made : makeThrottling();
  }

  private synchronized Throttling makeThrottling() {
    Throttling made = throttling;
    if (made == null) {
      made = new Throttling(controller.image().brokerConfig(), clock);
      throttling = made;
    }
    return made;
  }
}
