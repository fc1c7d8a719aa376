package dev.freshet.compat.access;

import static dev.freshet.compat.access.Attempt.errorsIn;
import static dev.freshet.compat.access.GuardedBroker.ADMIN;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Alice may do everything, except on topics whose names do not start with "open". */
class HiddenTopicsTest {
  private static final String ALICE = "alice";
  private static final String BOB = "bob";

  private static GuardedBroker broker;
  private static Topic open;
  private static Topic secret;

  @BeforeAll
  static void start() throws Exception {
    broker = new GuardedBroker(List.of(ALICE, BOB));
    broker
        .process
        .set("group.consumer.min.heartbeat.interval.ms", 100)
        .set("group.consumer.heartbeat.interval.ms", 100)
        .start();
    broker.create(
        Right.topicsFrom(ALL, "open").allowedTo(ALICE),
        Right.group(ALL, "*").allowedTo("*"),
        Right.transaction(ALL, "*").allowedTo(ALICE),
        Right.cluster(ALL).allowedTo(ALICE));
    open = broker.createTopic("open");
    secret = broker.createTopic("secret");
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void aMixedRequestIsServedInPart() {
    var request = Requests.produce(open, 0, Batch.of("a").bytes());
    request
        .topicData()
        .add(
            Requests.produce(secret, 0, Batch.of("a").bytes())
                .topicData()
                .iterator()
                .next()
                .duplicate());

    ProduceResponseData answer = broker.call(ALICE, request, 13);

    assertThat(
            answer.responses().stream()
                .collect(
                    Collectors.toMap(
                        topic -> topic.topicId(),
                        topic -> Answers.error(topic.partitionResponses().get(0)))))
        .isEqualTo(Map.of(open.id(), Errors.NONE, secret.id(), Errors.TOPIC_AUTHORIZATION_FAILED));
  }

  @Test
  void aDeniedWriteWithoutAcksClosesTheConnection() {
    try (var alice = broker.connect(ALICE);
        var admin = broker.connect(ADMIN)) {
      long before = admin.endOffset(secret, 0);
      alice.send(Requests.produce(secret, 0, Batch.of("a").bytes()).setAcks((short) 0), 12);

      assertThat(alice.isClosedByBroker()).isTrue();
      assertThat(admin.endOffset(secret, 0)).isEqualTo(before);
    }
  }

  @Test
  void aHiddenTopicLooksLikeOneThatIsMissingAndNoneIsCreated() throws Exception {
    var request = new MetadataRequestData();
    Stream.concat(Stream.of("open", "secret"), IntStream.range(0, 40).mapToObj(i -> "absent" + i))
        .forEach(name -> request.topics().add(new MetadataRequestTopic().setName(name)));

    MetadataResponseData answer = broker.call(ALICE, request, 12);

    assertThat(answer.topics()).hasSize(42);
    assertThat(answer.topics().find("open").errorCode()).isZero();
    assertThat(answer.topics().find("secret").duplicate().setName("absent0"))
        .isEqualTo(answer.topics().find("absent0"));
    assertThat(broker.admin().listTopics().names().get()).doesNotContain("absent0");
  }

  @Test
  void anIdDoesNotGiveTheNameAway() {
    var delete =
        new DeleteTopicsRequestData()
            .setTimeoutMs(60_000)
            .setTopics(List.of(new DeleteTopicState().setTopicId(secret.id())));

    for (ApiMessage answer :
        List.<ApiMessage>of(
            broker.call(BOB, new Scene(secret).metadataById(12), 12),
            broker.call(BOB, delete, 6))) {
      assertThat(errorsIn(answer)).containsExactly(Errors.TOPIC_AUTHORIZATION_FAILED);
      assertThat(answer.toString()).doesNotContain("secret");
    }
  }

  @Test
  void pagesAndTheirCursorsPassOverHiddenTopics() throws Exception {
    for (String name : List.of("page1", "page2-secret", "page3", "page4-secret")) {
      broker.createTopic(name);
    }
    broker.create(
        Right.topic(DESCRIBE, "page1").allowedTo(BOB),
        Right.topic(DESCRIBE, "page3").allowedTo(BOB));
    var request = new DescribeTopicPartitionsRequestData().setResponsePartitionLimit(1);

    DescribeTopicPartitionsResponseData first =
        broker.call(
            BOB,
            request.setCursor(new DescribeTopicPartitionsRequestData.Cursor().setTopicName("page")),
            0);
    request.cursor().setTopicName(first.nextCursor().topicName());
    DescribeTopicPartitionsResponseData second = broker.call(BOB, request, 0);

    assertThat(first.topics()).extracting(topic -> topic.name()).containsExactly("page1");
    assertThat(first.nextCursor().topicName()).isEqualTo("page3");
    assertThat(second.topics()).extracting(topic -> topic.name()).containsExactly("page3");
    assertThat(second.toString()).doesNotContain("secret");
  }

  @Test
  void offsetsAndTransactionsShowOnlyVisibleTopics() throws Exception {
    try (var producer =
            broker.process.producer(
                broker.clientConfig(ADMIN, Map.of("transactional.id", "both")));
        var consumer = consumer(ADMIN, "offsets", "classic")) {
      consumer.assign(List.of(open.partition(0), secret.partition(0)));
      consumer.assignment().forEach(consumer::position);
      consumer.commitSync();
      producer.initTransactions();
      producer.beginTransaction();
      for (Topic topic : List.of(open, secret)) {
        producer.send(new ProducerRecord<>(topic.name(), "a")).get();
      }

      var allOffsets =
          new OffsetFetchRequestData()
              .setGroups(
                  List.of(new OffsetFetchRequestGroup().setGroupId("offsets").setTopics(null)));
      assertShowsOnlyOpen(allOffsets, 9);
      assertThat(broker.call(ALICE, allOffsets, 10).toString())
          .contains(open.id().toString())
          .doesNotContain(secret.id().toString());
      assertShowsOnlyOpen(new OffsetFetchRequestData().setGroupId("offsets").setTopics(null), 7);
      assertShowsOnlyOpen(
          new DescribeTransactionsRequestData().setTransactionalIds(List.of("both")), 0);
      producer.abortTransaction();
    }
  }

  @Test
  @Differs("hidden-topics")
  void soDoListsForOperators() {
    assertShowsOnlyOpen(new DescribeLogDirsRequestData().setTopics(null), 4);
    assertShowsOnlyOpen(new ListConfigResourcesRequestData(), 1);
    assertShowsOnlyOpen(new ElectLeadersRequestData().setTopicPartitions(null), 2);
  }

  @Test
  @Differs("hidden-topics")
  void aCollisionDoesNotNameTheOtherTopic() throws Exception {
    broker.createTopic("secret.plan");

    ApiMessage answer = broker.call(ALICE, Scene.createTopic("secret_plan"), 7);

    assertThat(answer.toString()).contains("collides").doesNotContain("secret.plan");
  }

  @Test
  @Differs("hidden-topics")
  void aClassicMemberOfHiddenTopicsIsDescribedWithoutThem() {
    try (var consumer = consumer(ADMIN, "classic", "classic")) {
      consumer.subscribe(Pattern.compile("open|secret"));
      awaitAssigned(consumer, open, secret);
      var request = new DescribeGroupsRequestData().setGroups(List.of("classic"));

      var toAdmin =
          broker
              .<DescribeGroupsResponseData>call(ADMIN, request, 5)
              .groups()
              .get(0)
              .members()
              .get(0);
      var toAlice =
          broker
              .<DescribeGroupsResponseData>call(ALICE, request, 5)
              .groups()
              .get(0)
              .members()
              .get(0);

      assertThat(toAdmin.memberAssignment()).asString().contains("secret");
      assertThat(toAlice)
          .isEqualTo(toAdmin.setMemberMetadata(new byte[0]).setMemberAssignment(new byte[0]));
    }
  }

  @Test
  void aRegularExpressionMatchesOnlyVisibleTopicsAndAGroupOfOthersIsNotDescribed() {
    try (var alice = consumer(ALICE, "alices", "consumer");
        var admin = consumer(ADMIN, "admins", "consumer")) {
      alice.subscribe(new SubscriptionPattern("open|secret"));
      admin.subscribe(new SubscriptionPattern("open|secret"));
      awaitAssigned(alice, open);
      awaitAssigned(admin, open, secret);

      assertThat(describe(ADMIN, "alices").toString()).doesNotContain(secret.id().toString());
      assertThat(errorsIn(describe(ALICE, "alices"))).isEmpty();
      assertThat(errorsIn(describe(ALICE, "admins")))
          .containsExactly(Errors.TOPIC_AUTHORIZATION_FAILED);
      assertThat(describe(ALICE, "admins").toString()).doesNotContain("secret");
    }
  }

  @Test
  @Differs("regex-acls")
  void eachMembersMatchesFollowItsOwnAclsAsTheyChange() throws Exception {
    Topic late = broker.createTopic("late");
    var join =
        new ConsumerGroupHeartbeatRequestData()
            .setGroupId("mixed")
            .setMemberId("bob")
            .setRebalanceTimeoutMs(60_000)
            .setSubscribedTopicRegex("late|secret")
            .setTopicPartitions(List.of());
    var right = Right.topic(DESCRIBE, "late").allowedTo(BOB);
    try (var admin = consumer(ADMIN, "mixed", "consumer")) {
      admin.subscribe(new SubscriptionPattern("late|secret"));
      awaitAssigned(admin, late, secret);
      // A join may be repeated, and gives up all partitions.
      Runnable heartbeat = () -> assertThat(errorsIn(broker.call(BOB, join, 1))).isEmpty();

      heartbeat.run();
      assertThat(targetOf("mixed", "bob")).isEmpty();
      broker.create(right);
      awaitTarget(heartbeat, List.of("late"));
      broker.delete(right);
      awaitTarget(heartbeat, List.of());
    }
  }

  private static void awaitTarget(Runnable heartbeat, List<String> topics) {
    Eventually.holds(
        () -> {
          heartbeat.run();
          assertThat(targetOf("mixed", "bob")).isEqualTo(topics);
        });
  }

  private static List<String> targetOf(String group, String memberId) {
    return describe(ADMIN, group).groups().get(0).members().stream()
        .filter(member -> member.memberId().equals(memberId))
        .flatMap(member -> member.targetAssignment().topicPartitions().stream())
        .map(topic -> topic.topicName())
        .toList();
  }

  @Test
  void aFetchSessionLosesATopicWithItsAcl() throws Exception {
    Topic topic = broker.createTopic("lent");
    var right = Right.topic(READ, "lent").allowedTo(BOB);
    broker.create(right);
    try (var bob = broker.connect(BOB);
        var admin = broker.connect(ADMIN)) {
      int session =
          bob.<FetchResponseData>call(new Scene(topic).fetch(13).setSessionEpoch(0), 13)
              .sessionId();
      broker.delete(right);
      admin.produce(topic, 0, Batch.of("a"));

      var answer = bob.fetch(new FetchRequestData().setSessionId(session).setSessionEpoch(1), 13);

      assertThat(Answers.error(answer)).isEqualTo(Errors.TOPIC_AUTHORIZATION_FAILED);
      assertThat(Answers.bytes(answer)).isEmpty();
    }
  }

  @Test
  @Differs("session-owner")
  void anotherPrincipalCanNeitherUseNorCloseAFetchSession() {
    int session =
        broker
            .<FetchResponseData>call(ADMIN, new Scene(secret).fetch(12).setSessionEpoch(0), 12)
            .sessionId();
    var next = new FetchRequestData().setSessionId(session).setSessionEpoch(1);

    assertThat(errorsIn(broker.call(ALICE, next, 12)))
        .containsExactly(Errors.FETCH_SESSION_ID_NOT_FOUND);
    broker.call(ALICE, next.duplicate().setSessionEpoch(-1), 12);
    assertThat(errorsIn(broker.call(ADMIN, next, 12))).isEmpty();
  }

  private static void assertShowsOnlyOpen(ApiMessage request, int version) {
    assertThat(broker.call(ADMIN, request, version).toString()).contains("'open'", "'secret'");
    assertThat(broker.call(ALICE, request, version).toString())
        .contains("'open'")
        .doesNotContain("secret");
  }

  private static ConsumerGroupDescribeResponseData describe(String user, String group) {
    return broker.call(user, new ConsumerGroupDescribeRequestData().setGroupIds(List.of(group)), 1);
  }

  private static KafkaConsumer<String, String> consumer(
      String user, String group, String protocol) {
    return broker.process.consumer(
        broker.clientConfig(
            user, Map.of("group.id", group, "group.protocol", protocol, "fetch.max.wait.ms", 50)));
  }

  private static void awaitAssigned(KafkaConsumer<String, String> consumer, Topic... topics) {
    List<TopicPartition> expected = Stream.of(topics).map(topic -> topic.partition(0)).toList();
    Eventually.holds(
        () -> {
          consumer.poll(Duration.ofMillis(20));
          assertThat(consumer.assignment()).hasSameElementsAs(expected);
        });
  }
}
