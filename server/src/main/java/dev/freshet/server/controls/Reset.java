package dev.freshet.server.controls;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataRecord.QuotasSet;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Empties a cluster by ordinary changes of its metadata. Groups, offsets and transactions live in
 * topics, and so go with them in the same change; the files are removed in the background.
 */
final class Reset {
  private Reset() {}

  static void run(Nodes nodes, List<NewTopic> topics) {
    Controller controller = nodes.bestInformed().controller();
    MetadataImage image = controller.image();
    for (ConfigResource resource : configured(image)) {
      check(Patience.resultOf(controller.alterConfigs(resource, current -> Map.of(), false)));
    }
    if (image.access().hasQuotas()) {
      Patience.resultOf(controller.decide(Reset::removeQuotas));
    }
    Patience.resultOf(controller.replaceAllTopics(topics)).forEach(Reset::check);
    long sequence = controller.sequence();
    for (Node node : nodes.live()) {
      Patience.until(
          () -> node.controller().sequence() >= sequence || !nodes.live().contains(node),
          "Node " + node.id() + " has not heard of the reset.");
    }
  }

  private static boolean removeQuotas(Decision decision) {
    decision
        .before()
        .access()
        .quotas()
        .forEach(set -> decision.add(new QuotasSet(set.entity(), Map.of())));
    return true;
  }

  /** All but topics, whose configs go with them. */
  private static List<ConfigResource> configured(MetadataImage image) {
    List<ConfigResource> resources = new ArrayList<>();
    for (BrokerImage broker : image.brokers()) {
      resources.add(ConfigResource.broker(broker.nodeId()));
    }
    resources.add(ConfigResource.CLUSTER);
    for (var type : List.of(ConfigResource.Type.GROUP, ConfigResource.Type.CLIENT_METRICS)) {
      image.configured(type).forEach(name -> resources.add(new ConfigResource(type, name)));
    }
    resources.removeIf(resource -> image.configs(resource).isEmpty());
    return resources;
  }

  private static void check(Outcome<?> outcome) {
    if (!outcome.succeeded()) {
      throw ControlException.unavailable("Cannot reset: " + outcome.message());
    }
  }
}
