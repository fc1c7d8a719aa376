package dev.freshet.server.metadata;

import java.util.List;

/** Follows the metadata, to have things ready before any client can learn of them. */
@FunctionalInterface
public interface MetadataListener {
  /**
   * Called on the controller's executor once a change is durable, and before {@link
   * Controller#image} shows it. It holds up all other changes, and must not wait for one.
   *
   * @param changed the topics that are new, or whose partitions, epochs or configs changed
   * @param deleted the topics that are gone, as they last were
   */
  void onChange(MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted);
}
