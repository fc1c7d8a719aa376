package dev.freshet.server.controls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.TopicImage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A reset of a broker that is meant to have some topics. */
final class ResetToTopicsTest {
  @RegisterExtension static final Lab lab = new Lab("freshet.initial.topics=orders:3:1");

  private final Controls controls = lab.controls();

  @Test
  void theInitialTopicsStartAnew() throws Exception {
    var producer = lab.producer();
    Lab.send(producer, "orders", "before");
    TopicImage before = lab.broker().controller().image().topic("orders");

    controls.reset();

    TopicImage after = lab.broker().controller().image().topic("orders");
    assertThat(after.id()).isNotEqualTo(before.id());
    assertThat(after.partitions()).hasSize(3);
    Lab.send(producer, "orders", "after");
    assertThat(lab.values("orders")).containsExactly("after");
  }

  @Test
  void groupsLoseTheirOffsetsAndTheirMembersGoOn() throws Exception {
    var producer = lab.producer();
    var consumer = lab.member("billing", "classic", "orders");
    Lab.send(producer, "orders", "a", "b");
    Lab.take(consumer, 2);
    consumer.commitSync();

    controls.reset();

    assertThat(lab.offsets("billing")).isEmpty();
    Lab.pollUntil(consumer, () -> !lab.admin().listGroups().all().get().isEmpty());
    Lab.send(producer, "orders", "new");
    assertThat(Lab.take(consumer, 1)).containsExactly("new");
  }

  /** In such a moment a running producer would create it, with the broker's defaults. */
  @Test
  void thereIsNoMomentWithoutOneOfTheTopics() {
    var further = List.of(new NewTopic("invoices", 2, NewTopic.DEFAULT, List.of(), Map.of()));
    controls.reset(further);
    List<MetadataImage> images = new CopyOnWriteArrayList<>();
    lab.broker().controller().subscribe((image, changed, deleted) -> images.add(image));

    controls.reset(further);

    assertThat(images)
        .hasSizeGreaterThan(1)
        .allSatisfy(
            image ->
                assertThat(image.topics())
                    .map(TopicImage::name)
                    .containsExactlyInAnyOrder("orders", "invoices"));
  }
}
