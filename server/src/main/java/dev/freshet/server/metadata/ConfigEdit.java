package dev.freshet.server.metadata;

import dev.freshet.server.config.ConfigException;
import java.util.Map;

/** A change to the configs of one resource. It runs on the controller, so it must not block. */
@FunctionalInterface
public interface ConfigEdit {
  /**
   * Turns all the configs that are set on the resource into all that shall be.
   *
   * @param current cannot be modified
   * @throws ConfigException to refuse with INVALID_CONFIG
   * @throws Refusal to refuse with any other error
   */
  Map<String, String> apply(Map<String, String> current) throws ConfigException, Refusal;
}
