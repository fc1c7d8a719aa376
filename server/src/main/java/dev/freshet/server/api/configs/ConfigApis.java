package dev.freshet.server.api.configs;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import java.util.List;

/** This package's rows of the API table. */
public final class ConfigApis {
  private ConfigApis() {}

  public static List<Api<?>> of(Controller controller) {
    return List.of(
        new DescribeConfigsHandler(controller).api(),
        new AlterConfigsHandler(controller).api(),
        new IncrementalAlterConfigsHandler(controller).api(),
        new ListConfigResourcesHandler(controller).api());
  }
}
