package dev.freshet.server.api.configs;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;

/** Tries the TLS stores that a broker's would-be settings name, before those are stored. */
@FunctionalInterface
public interface StoreCheck {
  /** It may read files. */
  void check(BrokerConfig next) throws ConfigException;
}
