package dev.freshet.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicRef;
import dev.freshet.storage.simulation.Choices;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** Creates and deletes topics of a few names. An acknowledged change must last. */
@SuppressWarnings("FutureReturnValueIgnored") // A crash leaves requests unanswered.
final class TopicWorkload implements Workload {
  static final int PARTITIONS = 2;
  private static final List<String> NAMES = List.of("red", "green", "blue");

  private final Random random;
  private final Set<Uuid> mustExist = new HashSet<>();
  private final Set<Uuid> doomed = new HashSet<>();
  private final Set<Uuid> mustBeGone = new HashSet<>();

  TopicWorkload(Random random) {
    this.random = random;
  }

  /** One of the topics that clients can see, or null. */
  static TopicImage anyTopic(Life life, Random random) {
    return life.controller.image().topic(Choices.oneOf(random, NAMES));
  }

  @Override
  public void addTo(Choices steps, Supplier<Life> life) {
    steps.add("create a topic", 5, () -> create(life.get()));
    steps.add("delete a topic", 1, () -> delete(life.get()));
  }

  private void create(Life life) {
    var configs = Map.of("internal.segment.bytes", "400");
    var topic = new NewTopic(Choices.oneOf(random, NAMES), PARTITIONS, 1, List.of(), configs);
    life.controller
        .createTopics(List.of(topic), false)
        .thenAccept(outcomes -> note(outcomes.get(0), mustExist));
  }

  private void delete(Life life) {
    TopicImage topic = anyTopic(life, random);
    if (topic != null) {
      doomed.add(topic.id());
      life.controller
          .deleteTopics(List.of(new TopicRef.ById(topic.id())))
          .thenAccept(outcomes -> note(outcomes.get(0), mustBeGone));
    }
  }

  private static void note(Outcome<TopicImage> outcome, Set<Uuid> acknowledged) {
    if (outcome.succeeded()) {
      acknowledged.add(outcome.value().id());
    }
  }

  @Override
  public void audit(Life life) {
    Set<Uuid> found = new HashSet<>();
    life.controller.image().topics().forEach(topic -> found.add(topic.id()));
    mustExist.removeAll(doomed);
    assertThat(mustExist).as("created topics").allMatch(found::contains);
    assertThat(mustBeGone).as("deleted topics").noneMatch(found::contains);

    mustExist.addAll(found);
    doomed.removeAll(found);
    mustBeGone.addAll(doomed);
    doomed.clear();
  }
}
