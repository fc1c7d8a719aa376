package dev.freshet.server.api.configs;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import java.util.List;

/** This package's rows of the API table. */
public final class ConfigApis {
  private ConfigApis() {}

  public static List<Api<?>> of(Controller controller) {
    return List.of(
        new DescribeConfigs(controller).api(),
        new AlterConfigs(controller).api(),
        new IncrementalAlterConfigs(controller).api(),
        new ListConfigResources(controller).api());
  }
}
