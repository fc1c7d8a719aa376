package dev.freshet.server.group;

import static dev.freshet.server.config.AccessSettings.STANDARD_AUTHORIZER;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.READ;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Acls;
import dev.freshet.server.security.acl.Pattern;
import dev.freshet.server.security.acl.StandardAuthorizer;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two members with one regular expression, of whom only one may describe "payments". */
class RegexAccessTest extends ConsumerScript {
  private static final Acl PAYMENTS =
      new Acl(new Pattern(TOPIC, "payments", false), "User:clerk", "*", DESCRIBE, true);

  private Acls acls =
      Acls.NONE.with(new Acl(new Pattern(TOPIC, "o", true), "User:*", "*", READ, true));
  private ModelConsumer boss;
  private ModelConsumer clerk;

  @BeforeEach
  void join() throws Exception {
    restartWith("authorizer.class.name", STANDARD_AUTHORIZER);
    boss = consumer();
    clerk = consumer();
    clerk.access =
        new StandardAuthorizer(BrokerConfig.parse(Map.of()), () -> acls, clock)
            .accessOf("User:clerk", InetAddress.getLoopbackAddress());
    for (ModelConsumer member : List.of(boss, clerk)) {
      member.topics = Set.of();
      member.regex = ".*";
    }
    run(3000);
  }

  @Test
  void eachGetsOnlyWhatItMayDescribe() {
    assertThat(topicsOf(clerk)).containsOnly("orders");
    assertThat(topicsOf(boss)).filteredOn("payments"::equals).hasSize(4);
  }

  @Test
  void afterAReloadAMemberGetsNoNewTopicBeforeItIsHeardFrom() {
    restart();
    createTopic("salaries", 20);
    boss.heartbeat();

    assertThat(described().members())
        .filteredOn(member -> member.id().equals(clerk.id))
        .flatExtracting(member -> member.target())
        .isNotEmpty()
        .allMatch(partition -> partition.topicId().equals(topics.get("orders")));
    run(3000);
    assertThat(topicsOf(clerk)).containsOnly("orders");
    assertThat(topicsOf(boss)).filteredOn("salaries"::equals).hasSize(20);
  }

  @Test
  void anAclThatCameWhileTheGroupWasNotLoadedIsNoticed() {
    members.remove(boss);
    run(2 * SESSION_MS);
    assertThat(topicsOf(clerk)).containsOnly("orders");

    acls = acls.with(PAYMENTS);
    restart();
    run(3000);

    assertThat(topicsOf(clerk)).containsOnly("orders", "payments");
  }

  @Test
  void otherChangesOfTheMetadataStartNoRebalance() {
    int epoch = described().epoch();
    deleteTopic("never-there");
    run(3000);

    assertThat(described().epoch()).isEqualTo(epoch);
  }

  private List<String> topicsOf(ModelConsumer member) {
    return member.owned.stream().map(partition -> view.nameOf(partition.topicId())).toList();
  }
}
