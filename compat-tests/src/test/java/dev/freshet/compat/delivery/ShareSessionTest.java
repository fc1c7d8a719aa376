package dev.freshet.compat.delivery;

import static dev.freshet.compat.delivery.RawWorker.ACCEPT;
import static dev.freshet.compat.delivery.RawWorker.RENEW;
import static dev.freshet.compat.delivery.RawWorker.partitionIn;
import static dev.freshet.compat.delivery.RawWorker.rangesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import java.util.List;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData.ForgottenTopic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ShareSessionTest extends OneQueue {
  @Test
  void requestsMustFollowTheSessionsEpochs() {
    ann.sessionEpoch = 1;
    assertThat(errorOf(ann.fetchRequest())).isEqualTo(Errors.SHARE_SESSION_NOT_FOUND);
    assertThat(ann.acknowledge(0, 0, ACCEPT)).isEqualTo(Errors.SHARE_SESSION_NOT_FOUND);
    ann.sessionEpoch = 0;
    assertThat(ann.acknowledge(0, 0, ACCEPT)).isEqualTo(Errors.INVALID_SHARE_SESSION_EPOCH);
    ann.sessionEpoch = 0;
    assertThat(errorOf(ann.fetchRequest())).isEqualTo(Errors.NONE);
    ann.sessionEpoch = 5;
    assertThat(errorOf(ann.fetchRequest())).isEqualTo(Errors.INVALID_SHARE_SESSION_EPOCH);
    ann.sessionEpoch = 1;
    assertThat(errorOf(ann.fetchRequest())).isEqualTo(Errors.NONE);
  }

  @Test
  void malformedRequestsAreRefused() {
    assertThat(errorOf(bob.fetchRequest(0, 0, ACCEPT))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(errorOf(ann.fetchRequest())).isEqualTo(Errors.NONE);
    assertThat(errorOf(ann.fetchRequest().setMemberId(""))).isEqualTo(Errors.INVALID_REQUEST);
    ann.sessionEpoch = 1;
    assertThat(errorOf(ann.fetchRequest(0, 0, RENEW).setIsRenewAck(true)))
        .as("a renewal that also fetches")
        .isEqualTo(Errors.INVALID_REQUEST);
  }

  @Test
  void closingASessionSettlesWhatItSaysAndReleasesTheRest() {
    append(4);
    ann.acquire();

    assertThat(ann.acknowledge(ann.acknowledgeRequest(0, 1, ACCEPT).setShareSessionEpoch(-1)))
        .isEqualTo(Errors.NONE);

    assertThat(bob.acquire()).containsExactly("2-3#2");
    assertThat(errorOf(ann.fetchRequest())).isEqualTo(Errors.SHARE_SESSION_NOT_FOUND);
  }

  @Test
  void aLostConnectionReleasesItsRecordsLongBeforeTheirLocksEnd() {
    queue.set("share.record.lock.duration.ms", 60_000);
    append(2);
    ann.acquire();
    bob.client.send(bob.fetchRequest().setMaxWaitMs(30_000), 2);

    ann.close();

    assertThat(rangesIn(partitionIn(bob.client.receive()))).containsExactly("0-1#2");
  }

  @Test
  void aSessionThatIsOpenedAgainKeepsItsLocks() {
    append(2);
    ann.acquire();
    ann.sessionEpoch = 0;

    assertThat(ann.fetchOnce()).isEmpty();
    assertThat(ann.acknowledge(0, 1, ACCEPT)).isEqualTo(Errors.NONE);
  }

  @Test
  void aForgottenPartitionIsNotFetched() {
    ann.fetchOnce();
    append(1);
    var forget = new ForgottenTopic().setTopicId(log.topic().id()).setPartitions(List.of(0));

    var answer = ann.call(ann.fetchRequest().setForgottenTopicsData(List.of(forget)));

    assertThat(rangesIn(partitionIn(answer))).isEmpty();
    assertThat(ann.fetchOnce()).isEmpty();
    assertThat(bob.acquire()).containsExactly("0-0#1");
  }

  @Test
  void aDeletedTopicIsReportedToFetchesAndAcknowledgements() throws Exception {
    append(1);
    ann.acquire();

    admin.deleteTopics(List.of(log.topic().name())).all().get();

    Eventually.holds(
        () -> assertThat(ann.acknowledge(0, 0, ACCEPT)).isEqualTo(Errors.UNKNOWN_TOPIC_ID));
    assertThat(Errors.forCode(partitionIn(bob.call(bob.fetchRequest())).errorCode()))
        .isEqualTo(Errors.UNKNOWN_TOPIC_ID);
  }

  private Errors errorOf(ShareFetchRequestData request) {
    return Errors.forCode(ann.call(request).errorCode());
  }
}
