package dev.freshet.compat.load;

import static dev.freshet.compat.harness.GroupRequests.COMMIT_VERSION;
import static dev.freshet.compat.harness.GroupRequests.HEARTBEAT_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.GroupRequests;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@FreshetOnly
@Tag("heavy")
class CapacityTest {
  private static final int GROUPS = 1_000;
  private static final int MEMBERS = 5_000;
  private static final int PARTITIONS = 50;
  private static final int AN_HOUR_MS = 3_600_000;

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .environment("FRESHET_HEAP_OPTS", "-Xmx512m")
          .set("group.consumer.max.session.timeout.ms", AN_HOUR_MS)
          .set("group.consumer.session.timeout.ms", AN_HOUR_MS)
          .start();

  private final List<RawClient> clients = new ArrayList<>();

  @AfterEach
  void disconnect() {
    clients.forEach(RawClient::close);
  }

  @Test
  void fiveThousandConnectionsInAThousandGroupsFitInHalfAGigabyte() throws Exception {
    Topic topic = broker.createTopic(PARTITIONS);
    RawClient producer = connect();
    GroupRequests.awaitCoordinator(producer);

    List<RawClient> members = new ArrayList<>();
    for (int i = 0; i < MEMBERS; i++) {
      RawClient member = connect();
      members.add(member);
      joinAndCommit(member, "group" + i % GROUPS, "member" + i, topic);
      member.send(Requests.fetch(topic, Requests.readFrom(0, 0)).setMaxWaitMs(AN_HOUR_MS), 12);
    }
    assertThat(producer.produce(topic, 0, Batch.of("x".repeat(16_000))).errorCode()).isZero();

    for (RawClient member : members) {
      FetchResponseData answer = member.receive();
      assertThat(answer.responses().get(0).partitions().get(0).records().sizeInBytes())
          .isGreaterThan(16_000);
    }
    try (var admin = broker.admin()) {
      var ids = admin.listGroups().all().get().stream().map(GroupListing::groupId).toList();
      assertThat(admin.describeConsumerGroups(ids).all().get().values())
          .hasSize(GROUPS)
          .allSatisfy(group -> assertThat(group.members()).hasSize(MEMBERS / GROUPS));
    }
    assertThat(broker.log()).doesNotContain("FRESHET_HEAP_OPTS", "OutOfMemoryError");
  }

  /** Tries again while the coordinator loads. */
  private static void joinAndCommit(RawClient client, String group, String member, Topic topic) {
    var join = GroupRequests.join(group, member, topic.name());
    Eventually.holds(
        () -> {
          ConsumerGroupHeartbeatResponseData joined = client.call(join, HEARTBEAT_VERSION);
          assertThat(Errors.forCode(joined.errorCode())).isEqualTo(Errors.NONE);
          var commit =
              GroupRequests.commit(group, topic.name(), PARTITIONS, 0)
                  .setMemberId(member)
                  .setGenerationIdOrMemberEpoch(joined.memberEpoch());
          assertThat(GroupRequests.errorOf(client.call(commit, COMMIT_VERSION)))
              .isEqualTo(Errors.NONE);
        });
  }

  private RawClient connect() {
    RawClient client = broker.connect();
    clients.add(client);
    return client;
  }
}
