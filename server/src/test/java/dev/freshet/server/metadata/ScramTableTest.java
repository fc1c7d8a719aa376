package dev.freshet.server.metadata;

import static dev.freshet.server.security.sasl.ScramMechanism.SHA_256;
import static dev.freshet.server.security.sasl.ScramMechanism.SHA_512;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.security.sasl.ScramCredential;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ScramTableTest {
  private final ScramCredential ann = new ScramCredential("ann", SHA_512, 4096, "a", "b", "c");
  private final Random random = new Random(1);

  @Test
  void aSnapshotKeepsTheUsersAndThatThereHaveBeenSome() throws Exception {
    MetadataImage empty = MetadataImage.empty("cluster", BrokerConfig.parse(Map.of()));
    var creation = new Decision(empty, new HeapShares(new HeapBudget(1 << 20)));
    assertThat(ScramRules.setFirst(creation, List.of(ann), random)).isTrue();

    var removal =
        new Decision(restored(empty, creation.soFar()), new HeapShares(new HeapBudget(1 << 20)));
    ScramTable users = removal.before().scramUsers();
    assertThat(users.find("ann", SHA_512)).isEqualTo(ann);
    assertThat(users.first(SHA_256)).isNull();
    assertThat(users.decoyKey()).isEqualTo(creation.soFar().scramUsers().decoyKey());
    ScramRules.remove(removal, "ann", SHA_512);

    var restart =
        new Decision(restored(empty, removal.soFar()), new HeapShares(new HeapBudget(1 << 20)));
    assertThat(ScramRules.setFirst(restart, List.of(ann), random)).isFalse();
    assertThat(restart.soFar().scramUsers().all()).isEmpty();
  }

  private static MetadataImage restored(MetadataImage empty, MetadataImage image) {
    var replay = new Decision(empty, new HeapShares(new HeapBudget(1 << 20)));
    image.snapshot().forEach(replay::add);
    return replay.soFar();
  }
}
