package dev.freshet.server.api.configs;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import java.util.List;

/** This package's rows of the API table. */
public final class ConfigApis {
  private ConfigApis() {}

  public static List<Api<?>> of(Controller controller, StoreCheck stores) {
    return List.of(
        new DescribeConfigsHandler(controller).api(),
        new AlterConfigsHandler(controller, stores).api(),
        new IncrementalAlterConfigsHandler(controller, stores).api(),
        new ListConfigResourcesHandler(controller).api());
  }
}
