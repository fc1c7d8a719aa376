package dev.freshet.compat.access;

import static dev.freshet.compat.access.Attempt.errorsIn;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.SharedBroker;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What ACLs mean, and how they are managed, on a broker that leaves what has none open to all. */
@SharedBroker
class AclsTest {
  private static final String ALICE = "alice";

  private static GuardedBroker broker;

  @BeforeAll
  static void start() {
    broker = new GuardedBroker(List.of(ALICE));
    broker.process.set("allow.everyone.if.no.acl.found", true).start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void aTopicIsOpenUntilAnyAclCoversIt() throws Exception {
    broker.createTopic("a1");
    assertThat(operationsOn("a1"))
        .containsExactlyInAnyOrder(
            READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);

    broker.create(Right.topicsFrom(ALTER, "a").deniedTo("bob"));
    assertThat(operationsOn("a1")).isEmpty();
  }

  @Test
  void anAllowanceImpliesDescribingAndADenialImpliesNothing() throws Exception {
    broker.createTopic("b1");
    broker.create(
        Right.topicsFrom(WRITE, "b").allowedTo("*"),
        Right.topic(ALTER_CONFIGS, "b1").allowedTo(ALICE));
    assertThat(operationsOn("b1"))
        .containsExactlyInAnyOrder(WRITE, DESCRIBE, ALTER_CONFIGS, DESCRIBE_CONFIGS);

    broker.create(
        Right.topic(WRITE, "b1").deniedTo(ALICE),
        Right.topicsFrom(DESCRIBE_CONFIGS, "b1").deniedTo("*"));
    assertThat(operationsOn("b1")).containsExactlyInAnyOrder(DESCRIBE, ALTER_CONFIGS);
  }

  @Test
  void aHostIsAnAddressOrARange() throws Exception {
    broker.createTopic("c1");
    broker.create(
        Right.topic(READ, "c1").allowedTo(ALICE, "127.0.0.1"),
        Right.topic(WRITE, "c1").allowedTo(ALICE, "127.0.0.0/8"),
        Right.topic(ALTER, "c1").allowedTo(ALICE, "127.0.0.2/31"),
        Right.topic(CREATE, "c1").allowedTo(ALICE, "localhost"),
        Right.topic(DELETE, "c1").allowedTo(ALICE, "127.0.0.10"));

    assertThat(operationsOn("c1")).containsExactlyInAnyOrder(READ, WRITE, DESCRIBE);
  }

  @Test
  void groupsAndTheClusterReportOperationsToo() throws Exception {
    var onCluster = Right.cluster(ALTER).allowedTo(ALICE);
    broker.create(onCluster, Right.group(READ, "g").allowedTo(ALICE));
    broker.call(ALICE, Scene.findCoordinator(0, "g", 4), 4);
    var ofCluster = new DescribeClusterRequestData().setIncludeClusterAuthorizedOperations(true);
    var ofGroup =
        new DescribeGroupsRequestData()
            .setGroups(List.of("g"))
            .setIncludeAuthorizedOperations(true);

    assertThat(
            decode(
                broker
                    .<DescribeClusterResponseData>call(ALICE, ofCluster, 1)
                    .clusterAuthorizedOperations()))
        .containsExactlyInAnyOrder(ALTER, DESCRIBE);
    assertThat(
            broker
                .<DescribeClusterResponseData>call(GuardedBroker.ANONYMOUS, ofCluster, 1)
                .clusterAuthorizedOperations())
        .isZero();
    Eventually.holds(
        () ->
            assertThat(
                    decode(
                        broker
                            .<DescribeGroupsResponseData>call(ALICE, ofGroup, 5)
                            .groups()
                            .get(0)
                            .authorizedOperations()))
                .containsExactlyInAnyOrder(READ, DESCRIBE));
    broker.delete(onCluster);
  }

  @Test
  void filtersMatchAsTheClientsOwnDo() throws Exception {
    broker.create(
        Stream.of("*", "f", "f1", "f12")
            .flatMap(
                name ->
                    Stream.of(PatternType.LITERAL, PatternType.PREFIXED)
                        .map(
                            type -> new ResourcePattern(ResourceType.TRANSACTIONAL_ID, name, type)))
            .flatMap(
                pattern ->
                    Stream.of(
                        new Right(WRITE, pattern).allowedTo("f", "10.0.0.1"),
                        new Right(ALL, pattern).deniedTo("g")))
            .toList());
    Collection<AclBinding> all = broker.acls();
    var entries =
        List.of(
            AccessControlEntryFilter.ANY,
            new AccessControlEntryFilter("User:f", null, AclOperation.ANY, AclPermissionType.ANY),
            new AccessControlEntryFilter(null, "*", AclOperation.ANY, AclPermissionType.ANY),
            new AccessControlEntryFilter(null, null, WRITE, AclPermissionType.ANY),
            new AccessControlEntryFilter(null, null, AclOperation.ANY, AclPermissionType.DENY));

    for (var type :
        List.of(PatternType.ANY, PatternType.MATCH, PatternType.LITERAL, PatternType.PREFIXED)) {
      for (String name : Arrays.asList(null, "*", "f1")) {
        for (var entry : entries) {
          var filter =
              new AclBindingFilter(
                  new ResourcePatternFilter(ResourceType.TRANSACTIONAL_ID, name, type), entry);
          assertThat(broker.admin().describeAcls(filter).values().get())
              .as("%s", filter)
              .containsExactlyInAnyOrderElementsOf(all.stream().filter(filter::matches).toList());
        }
      }
    }
    var covering =
        new AclBindingFilter(
            new ResourcePatternFilter(ResourceType.TRANSACTIONAL_ID, "f1", PatternType.MATCH),
            entries.get(0));
    var held = new AclBindingFilter(ResourcePatternFilter.ANY, entries.get(1));
    var deleted = broker.admin().deleteAcls(List.of(covering, held)).values();
    assertThat(deleted.get(covering).get().values()).hasSize(8);
    assertThat(deleted.get(held).get().values()).hasSize(8);
    Eventually.holds(
        () ->
            assertThat(broker.acls())
                .hasSize(all.size() - 12)
                .noneMatch(covering::matches)
                .noneMatch(held::matches));
  }

  @Test
  void aFlawedAclIsRefusedAndTheRestIsCreated() throws Exception {
    var sound = Right.topic(READ, "e").allowedTo(ALICE);
    var flawed =
        List.of(
            Right.topic(READ, "").allowedTo(ALICE),
            Right.topic(READ, "e").allowedTo(ALICE, ""),
            Right.topic(READ, "e").allowedTo(ALICE, "10.0.0.0/33"),
            new Right(READ, new ResourcePattern(ResourceType.CLUSTER, "mine", PatternType.LITERAL))
                .allowedTo(ALICE));

    var results =
        broker
            .admin()
            .createAcls(Stream.concat(flawed.stream(), Stream.of(sound)).toList())
            .values();

    results.get(sound).get();
    flawed.forEach(
        acl ->
            assertThatThrownBy(() -> results.get(acl).get())
                .hasCauseInstanceOf(InvalidRequestException.class));
    Eventually.holds(
        () -> assertThat(broker.acls()).contains(sound).doesNotContainAnyElementsOf(flawed));
  }

  @Test
  void aclsOutliveACrash() throws Exception {
    broker.createTopic("k1");
    var gone = Right.topic(WRITE, "k1").allowedTo(ALICE);
    broker.create(gone, Right.topic(READ, "k1").allowedTo(ALICE));
    broker.delete(gone);

    broker.process.kill();
    broker.start();

    assertThat(operationsOn("k1")).containsExactlyInAnyOrder(READ, DESCRIBE);
  }

  @Test
  @FreshetOnly
  void denialsAreLoggedSparselyAndEscaped() throws Exception {
    broker.create(Right.topicsFrom(ALL, "l").deniedTo(ALICE));
    var request = new MetadataRequestData();
    IntStream.range(0, 1000)
        .forEach(i -> request.topics().add(new MetadataRequestTopic().setName("l\nforged " + i)));

    Eventually.holds(
        () -> {
          broker.call(ALICE, request, 12);
          assertThat(broker.process.log())
              .containsPattern(
                  "Denied DESCRIBE on TOPIC 'l\\\\u000aforged \\d+' to User:alice at 127.0.0.1");
        });
    assertThat(broker.process.log().lines().filter(line -> line.contains("forged")))
        .hasSizeLessThan(100)
        .allMatch(line -> line.contains("Denied"));
  }

  @Test
  void withoutAnAuthorizerThereAreNoAcls(BrokerProcess unguarded) {
    try (var client = unguarded.connect()) {
      for (ApiMessage request :
          List.of(
              AdminRequests.describeAcls(),
              AdminRequests.createAcls(),
              AdminRequests.deleteAcls())) {
        assertThat(errorsIn(client.call(request, 3))).containsExactly(Errors.SECURITY_DISABLED);
      }
    }
  }

  private static List<AclOperation> operationsOn(String topic) {
    MetadataResponseData answer =
        broker.call(ALICE, Scene.metadata(topic).setIncludeTopicAuthorizedOperations(true), 12);
    return decode(answer.topics().find(topic).topicAuthorizedOperations());
  }

  private static List<AclOperation> decode(int bits) {
    return Stream.of(AclOperation.values())
        .filter(operation -> (bits >> operation.code() & 1) != 0)
        .toList();
  }
}
