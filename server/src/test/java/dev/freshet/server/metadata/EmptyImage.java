package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;

/** Gives tests of other packages the image of a new cluster. */
public final class EmptyImage {
  private EmptyImage() {}

  public static MetadataImage of(BrokerConfig config) {
    return MetadataImage.empty("cluster", config);
  }
}
