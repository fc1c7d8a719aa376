package dev.freshet.server.api.configs;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.ClientMetricsSettings;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.GroupSettings;
import dev.freshet.server.config.Setting;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What both of the APIs that alter configs ask for one resource. It succeeds or fails as a whole.
 *
 * @param keepsOthers whether the configs that no operation names stay as they are, or are removed
 */
record Alteration(ResourceRef target, List<Operation> operations, boolean keepsOthers) {
  /**
   * Reports each alteration's outcome, in order. The controller gets one at a time, so that a long
   * request does not keep other work from it.
   */
  static CompletableFuture<Void> runAll(
      List<Alteration> alterations,
      Controller controller,
      StoreCheck stores,
      boolean validateOnly,
      BiConsumer<ResourceRef, Outcome<?>> report) {
    Set<ResourceRef> seen = new HashSet<>();
    Set<ResourceRef> repeated = new HashSet<>();
    for (Alteration alteration : alterations) {
      if (!seen.add(alteration.target)) {
        repeated.add(alteration.target);
      }
    }
    CompletableFuture<Void> done = CompletableFuture.allOf();
    for (Alteration next : alterations) {
      done =
          done.thenCompose(
              previous ->
                  next.run(controller, stores, repeated.contains(next.target), validateOnly)
                      .thenAccept(outcome -> report.accept(next.target, outcome)));
    }
    return done;
  }

  private CompletableFuture<Outcome<Map<String, String>>> run(
      Controller controller, StoreCheck stores, boolean isRepeated, boolean validateOnly) {
    try {
      if (isRepeated) {
        throw ResourceRef.invalid("A request may name each resource only once.");
      }
      requireWellFormed();
      ConfigResource resource = target.resolveInCluster(controller.image());
      return controller.alterConfigs(
          resource,
          current -> edit(resource.type(), current, controller.image().brokerConfig(), stores),
          validateOnly);
    } catch (Refusal refusal) {
      return completedFuture(refusal.outcome());
    }
  }

  private void requireWellFormed() throws Refusal {
    var names = new HashSet<String>();
    for (Operation operation : operations) {
      if (!names.add(operation.name())) {
        throw ResourceRef.invalid(
            "A request may name " + ConfigException.printable(operation.name()) + " only once.");
      }
      operation.requireWellFormed();
    }
    if (target.type() == ResourceRef.TOPIC && target.name().isEmpty()) {
      throw ResourceRef.invalid("The defaults of topics are set on brokers, not on an empty name.");
    }
  }

  /** Runs on the controller, which itself checks the configs of a topic. */
  private Map<String, String> edit(
      ConfigResource.Type type, Map<String, String> current, BrokerConfig broker, StoreCheck stores)
      throws ConfigException, Refusal {
    Map<String, String> next = keepsOthers ? new HashMap<>(current) : new HashMap<>();
    for (Operation operation : operations) {
      operation.applyTo(next, settingOf(type, operation.name()));
    }
    if (type == ConfigResource.Type.GROUP) {
      GroupSettings.validate(broker, next);
    }
    if (type == ConfigResource.Type.CLIENT_METRICS) {
      validateSubscription(next);
    }
    try {
      if (type == ConfigResource.Type.CLUSTER) {
        broker.validateClusterDefaults(next);
      } else if (type == ConfigResource.Type.BROKER) {
        stores.check(broker.validatePerBroker(next));
      }
    } catch (ConfigException e) {
      // For a broker's configs, Kafka's error is not INVALID_CONFIG.
      throw ResourceRef.invalid(requireNonNull(e.getMessage()));
    }
    return next;
  }

  /** For an unknown name or an interval out of range, Kafka's error is not INVALID_CONFIG. */
  private static void validateSubscription(Map<String, String> configs)
      throws ConfigException, Refusal {
    for (var config : configs.entrySet()) {
      try {
        ClientMetricsSettings.validate(Map.of(config.getKey(), config.getValue()));
      } catch (ConfigException e) {
        Setting<?> setting = ClientMetricsSettings.find(config.getKey());
        boolean outOfRange =
            setting == ClientMetricsSettings.INTERVAL_MS
                && config.getValue().strip().matches("-?\\d+");
        if (setting == null || outOfRange) {
          throw ResourceRef.invalid(requireNonNull(e.getMessage()));
        }
        throw e;
      }
    }
  }

  private static @Nullable Setting<?> settingOf(ConfigResource.Type type, String name) {
    return switch (type) {
      case TOPIC -> TopicSettings.find(name);
      case BROKER, CLUSTER -> BrokerSettings.find(name);
      case GROUP -> GroupSettings.find(name);
      case CLIENT_METRICS -> null; // As in Kafka, these lists can only be set as a whole.
    };
  }
}
