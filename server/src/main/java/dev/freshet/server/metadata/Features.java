package dev.freshet.server.metadata;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.FinalizedFeatureKey;
import org.apache.kafka.common.message.ApiVersionsResponseData.SupportedFeatureKey;

/**
 * The feature levels that clients are told. They switch protocol on these, so a level is raised
 * only together with the code that serves it. None can be changed while the broker runs.
 */
public final class Features {
  /** Clients keep the levels of the highest epoch that they have seen: raise it with any level. */
  private static final long EPOCH = 6;

  private static final int FIRST_VERSION_WITH_LEVEL_ZERO = 4;

  /** A feature that is supported at one level only. Level 0 means that it is off. */
  private record Feature(String name, short level) {}

  private static final List<Feature> ALL =
      List.of(
          // 4.4-IV2. No client changes its requests on this one, but consoles show it as the Kafka
          // release, and take a broker that lacks it for an ancient one.
          new Feature("metadata.version", (short) 33),
          new Feature("group.version", (short) 1),
          new Feature("transaction.version", (short) 2),
          new Feature("share.version", (short) 2),
          new Feature("streams.version", (short) 1),
          new Feature("eligible.leader.replicas.version", (short) 1),
          // The quorum is not KRaft, but this level is how tools tell that voters can be changed.
          new Feature("kraft.version", (short) 1));

  private Features() {}

  /** The level at which a feature runs; empty if there is no such feature. */
  public static Optional<Short> levelOf(String name) {
    return ALL.stream().filter(each -> each.name().equals(name)).findFirst().map(Feature::level);
  }

  /** Adds the supported and finalized features to an ApiVersions answer of the given version. */
  public static void announce(ApiVersionsResponseData answer, int version) {
    answer.setFinalizedFeaturesEpoch(EPOCH);
    for (Feature feature : ALL) {
      short level = feature.level();
      // Older clients fail on a range that starts at 0.
      if (level > 0 || version >= FIRST_VERSION_WITH_LEVEL_ZERO) {
        var supported = new SupportedFeatureKey().setName(feature.name());
        answer.supportedFeatures().add(supported.setMinVersion(level).setMaxVersion(level));
      }
      if (level > 0) {
        var finalized = new FinalizedFeatureKey().setName(feature.name());
        answer
            .finalizedFeatures()
            .add(finalized.setMinVersionLevel(level).setMaxVersionLevel(level));
      }
    }
  }
}
