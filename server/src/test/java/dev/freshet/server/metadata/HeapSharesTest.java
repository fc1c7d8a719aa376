package dev.freshet.server.metadata;

import static dev.freshet.server.security.sasl.ScramMechanism.SHA_512;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataRecord.AclAdded;
import dev.freshet.server.metadata.MetadataRecord.AclRemoved;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.DeletionForgotten;
import dev.freshet.server.metadata.MetadataRecord.QuotasSet;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.Pattern;
import dev.freshet.server.security.acl.ResourceType;
import dev.freshet.server.security.sasl.ScramCredential;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.protocol.Errors;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HeapSharesTest {
  private static final long MIB = 1 << 20;
  private static final Acl ACL =
      new Acl(new Pattern(ResourceType.TOPIC, "t", false), "User:ann", "*", Operation.READ, true);
  private static final QuotaEntity ANN = new QuotaEntity("ann", null);
  private static final ConfigResource GROUP = ConfigResource.group("g");

  private final Random random = new Random(1);
  private final TopicRules topics = new TopicRules(random);
  private MetadataImage empty;
  private HeapBudget heap;
  private Decision decision;

  @BeforeEach
  void startWithOneBroker() throws Exception {
    empty = MetadataImage.empty("cluster", BrokerConfig.parse(Map.of()));
    decision = new Decision(empty, new HeapShares(new HeapBudget(0)));
    register(1);
    restartWith(MIB);
  }

  /** The serial collector reports a thirtieth less than -Xmx. */
  @Test
  void theDocumentedNumbersOfPartitionsFit() throws Refusal {
    restartWith(512 * MIB / 30 * 29);
    create("first", 20_000);
    restartWith(1024 * MIB / 30 * 29);
    for (int i = 0; i < 8_000; i++) {
      create("topic-with-an-ordinary-name-" + i, 10);
    }

    assertThat(decision.soFar().partitionCount()).isEqualTo(100_000);
  }

  @Test
  void partitionsAreRefusedUntilSomeAreDeleted() throws Refusal {
    create("a", 100);

    assertRefused("Topics and their partitions", () -> create("b", 50));
    assertRefused("Topics", () -> topics.grow(decision, new NewPartitions("a", 150, null)));

    topics.delete(decision, new TopicRef.ByName("a"));
    assertThat(create("b", 50).partitions()).hasSize(50);
  }

  @Test
  void theBrokerWithTheMostReplicasCounts() throws Refusal {
    register(2);
    restartWith(MIB);
    var allOnOne = new NewTopic("a", -1, -1, Collections.nCopies(200, List.of(2)), Map.of());

    assertRefused("Topics", () -> topics.create(decision, allOnOne));
    assertThat(create("a", 200).partitions()).hasSize(200);
  }

  @Test
  void fullTopicsLeaveRoomForSettingsAndCoordinators() throws Refusal {
    create("a", 110);
    assertRefused("Topics", () -> create("b", 10));

    decision.addIfItFits(new AclAdded(ACL));
    configure(ConfigResource.topic("a"), Map.of("retention.ms", "1"));

    assertThat(topics.ensureInternal(decision, TopicNames.CONSUMER_OFFSETS).partitions())
        .hasSize(50);
  }

  @Test
  void aSmallerHeapLoadsEverythingAndRefusesOnlyAdditions() throws Refusal {
    TopicImage topic = addOneOfEach();
    long[] before = weights();

    restartWith(0);

    assertThat(weights()).isEqualTo(before);
    assertRefused("Topics", () -> create("b", 1));
    assertRefused("Configs", () -> configure(ConfigResource.group("h"), Map.of("k", "v")));
    assertRefused(
        "Configs", () -> configure(ConfigResource.topic("a"), Map.of("retention.ms", "1000")));
    assertRefused("Configs", () -> setPassword("bob", 8));
    configure(GROUP, Map.of("k", "w"));
    setPassword("ann", 16);

    configure(GROUP, Map.of());
    ScramRules.remove(decision, "ann", SHA_512);
    decision.addIfItFits(new AclRemoved(ACL));
    decision.addIfItFits(new QuotasSet(ANN, Map.of()));
    topics.delete(decision, new TopicRef.ByName("a"));
    decision.add(new DeletionForgotten(topic.id()));
    assertThat(weights()).containsOnly(0);
  }

  @Test
  void whatOthersTakeOfTheHeapStopsTopicsAndThenSettings() throws Refusal {
    heap.add(MIB * 40 / 100);
    create("a", 10);
    assertRefused("There is no room", () -> create("b", 10));
    decision.addIfItFits(new AclAdded(ACL));

    heap.add(MIB * 11 / 100);
    assertRefused("There is no room", () -> configure(GROUP, Map.of("k", "v")));
  }

  @Test
  void topicsFromALargerHeapLeaveRoomForGroups() throws Refusal {
    create("a", 100);

    restartWith(MIB / 4);

    assertThat(heap.admits(HeapBudget.Step.NEWCOMER)).isTrue();
  }

  private TopicImage addOneOfEach() throws Refusal {
    TopicImage topic = create("a", 3);
    configure(ConfigResource.topic("a"), Map.of("retention.ms", "1"));
    configure(GROUP, Map.of("k", "v"));
    setPassword("ann", 8);
    decision.addIfItFits(new AclAdded(ACL));
    decision.addIfItFits(new QuotasSet(ANN, Map.of("producer_byte_rate", 1.0)));
    return topic;
  }

  @Test
  void aRefusalIsLoggedAgainOnceTheMetadataHasChanged() throws Refusal {
    List<String> log = new ArrayList<>();
    var shares = new HeapShares(heap, log::add);
    decision = new Decision(decision.soFar(), shares);
    assertRefused("Topics", () -> create("a", 1000));
    assertRefused("Topics", () -> create("b", 1000));
    assertThat(log).hasSize(1);

    assertRefused("Configs", () -> configure(GROUP, Map.of("key", "v".repeat(30_000))));
    assertThat(log).hasSize(2);

    create("small", 1);
    decision = new Decision(decision.soFar(), shares);
    assertRefused("Topics", () -> create("a", 1000));
    assertThat(log).hasSize(3);
  }

  private void assertRefused(String what, ThrowingCallable change) {
    int records = decision.records().size();
    assertThatThrownBy(change)
        .hasMessageStartingWith(what)
        .hasMessageContaining("FRESHET_HEAP_OPTS")
        .isInstanceOfSatisfying(
            Refusal.class,
            refusal -> assertThat(refusal.outcome().error()).isEqualTo(Errors.POLICY_VIOLATION));
    assertThat(decision.records()).hasSize(records);
  }

  private void restartWith(long heapBytes) {
    var loaded = new ImageDraft(empty);
    decision.soFar().snapshot().forEach(loaded::apply);
    heap = new HeapBudget(heapBytes);
    heap.add(HeapShares.chargeOf(loaded.image(), heap));
    decision = new Decision(loaded.image(), new HeapShares(heap));
  }

  private long[] weights() {
    return new long[] {decision.draft().topicsBytes(), decision.draft().settingsBytes()};
  }

  private void register(int nodeId) {
    var endpoints = Map.of("PLAINTEXT", new Endpoint("localhost", 9092));
    decision.add(new BrokerRegistered(new BrokerImage(nodeId, endpoints, null, Map.of())));
  }

  private TopicImage create(String name, int partitions) throws Refusal {
    return topics.create(decision, new NewTopic(name, partitions, 1, List.of(), Map.of()));
  }

  private void configure(ConfigResource resource, Map<String, String> configs) throws Refusal {
    ConfigRules.edit(decision, resource, current -> configs);
  }

  private void setPassword(String user, int saltBytes) throws Refusal {
    var credential = ScramCredential.of(user, SHA_512, 4096, new byte[saltBytes], new byte[1]);
    ScramRules.set(decision, credential, random);
  }
}
