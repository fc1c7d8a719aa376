package dev.freshet.server.quorum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.config.Address;
import dev.freshet.server.config.ClusterConfig.Contact;
import dev.freshet.server.quorum.Canvass.Answer;
import dev.freshet.server.quorum.Greeting.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

final class FormationTest {
  private static final List<Integer> THREE = List.of(1, 2, 3);
  private static final Charter OURS = new Charter("ours", new Uuid(1, 1), List.of(member(3)));
  private static final Charter THEIRS = new Charter("theirs", new Uuid(2, 2), List.of());

  @Test
  void theLowestIdFoundsOnceAllAreEmptyAndTakesAnIdThatAnyWasGiven() throws Exception {
    Greeting named = greeting(3, Stage.EMPTY, "given");

    assertThat(seenBy(empty(1), empty(2), named).next())
        .isEqualTo(new Formation.Found("given", List.of(member(1), member(2), member(3))));
    assertThat(seenBy(empty(2), empty(1), named).next())
        .isEqualTo(new Formation.Wait("node 1 to form the cluster"));
  }

  @Test
  void anEmptyMajorityFoundsNothing() throws Exception {
    assertWaits(seenBy(empty(1), empty(2), null), "host:3 does not answer (refused)");
    assertWaits(seenBy(empty(1), empty(2), formed(3, OURS, false)), "is in cluster ours");
    assertWaits(seenBy(empty(1), empty(2), greeting(3, Stage.ADRIFT, "ours")), "but no metadata");
    assertWaits(seenBy(empty(1), empty(2), greeting(3, Stage.SINGLE, "ours")), "a single node");
  }

  @Test
  void controllersThatListDifferentQuorumsFoundNothing() throws Exception {
    var other = new Greeting(member(3), 3, Stage.EMPTY, "", List.of(3, 4), null, false);

    assertWaits(seenBy(empty(1), empty(2), other), "lists the controllers [3, 4]");
  }

  @Test
  void aFounderJoinsBeforeThereIsALeaderAndAnyoneElseAfter() throws Exception {
    var joined = new Formation.Join(OURS);

    assertThat(seenBy(empty(3), formed(1, OURS, false), null).next()).isEqualTo(joined);
    assertThat(seenBy(empty(2), formed(1, OURS, true), null).next()).isEqualTo(joined);
  }

  @Test
  void aSingleNodeFoundsAloneButOnlyBesideEmptyControllers() throws Exception {
    Greeting single = greeting(2, Stage.SINGLE, "ours");

    assertThat(seenBy(single, empty(1), empty(3)).next())
        .isEqualTo(new Formation.Found("ours", List.of(member(2))));
    assertWaits(seenBy(single, empty(1), greeting(3, Stage.SINGLE, "ours")), "a single node");
    assertThatThrownBy(seenBy(single, formed(1, OURS, true), null)::next)
        .hasMessageContaining("another cluster");
  }

  @Test
  void clusterIdsThatDifferAreRefused() {
    Greeting named = greeting(1, Stage.EMPTY, "mine");

    assertThatThrownBy(seenBy(named, empty(2), greeting(3, Stage.EMPTY, "yours"))::next)
        .hasMessageContainingAll("mine", "yours", "CLUSTER_ID");
    assertThatThrownBy(seenBy(named, formed(2, OURS, true), null)::next)
        .hasMessageContainingAll("mine", "ours", "host:2");
  }

  @Test
  void theStrangerIsRefusedAndNotThoseWhoMeetIt() throws Exception {
    Greeting stranger = formed(3, THEIRS, true);

    seenBy(formed(1, OURS, false), null, stranger).requireWelcome();
    assertThatThrownBy(
            seenBy(stranger, formed(1, OURS, false), formed(2, OURS, false))::requireWelcome)
        .hasMessageContainingAll("cluster theirs", "another cluster", "ours");
  }

  @Test
  void anAddressThatHangsUpIsSuspectedOfBeingAListenerForClients() throws Exception {
    var contact = new Contact(Contact.UNKNOWN_ID, new Address("host", 9092));

    assertWaits(
        new Formation(empty(4), false, List.of(new Answer(contact, null, "Connection reset"))),
        "host:9092 does not answer (Connection reset: is it a controller listener");
  }

  private static void assertWaits(Formation formation, String naming) throws Exception {
    assertThat(formation.next())
        .isInstanceOfSatisfying(
            Formation.Wait.class, wait -> assertThat(wait.what()).contains(naming));
  }

  /** A null stands for a controller that does not answer. */
  private static Formation seenBy(Greeting own, Greeting... others) {
    List<Answer> answers = new ArrayList<>();
    for (int id : THREE) {
      Greeting greeting =
          Stream.concat(Stream.of(own), Arrays.stream(others))
              .filter(each -> each != null && each.member().nodeId() == id)
              .findAny()
              .orElse(null);
      answers.add(new Answer(new Contact(id, member(id).address()), greeting, "refused"));
    }
    return new Formation(own, true, answers);
  }

  private static Greeting empty(int id) {
    return greeting(id, Stage.EMPTY, "");
  }

  private static Greeting greeting(int id, Stage stage, String clusterId) {
    return new Greeting(member(id), id, stage, clusterId, THREE, null, false);
  }

  private static Greeting formed(int id, Charter charter, boolean hasLeader) {
    return new Greeting(
        member(id), id, Stage.FORMED, charter.clusterId(), THREE, charter, hasLeader);
  }

  private static Member member(int id) {
    return new Member(id, new Uuid(id, id), id, new Address("host", id));
  }
}
