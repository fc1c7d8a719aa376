package dev.freshet.compat.faults;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.RawClient;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;

/**
 * Keeps asking one node for groups' offsets, whether or not that is their coordinator. A stock
 * client would seldom ask a node that has been deposed without knowing it.
 */
final class OffsetProbe extends Client {
  private final BrokerProcess node;
  private final List<String> groups;
  private RawClient connection;

  OffsetProbe(BrokerProcess node, List<String> groups, Setting setting) {
    super("probe-" + node.nodeId(), setting);
    this.node = node;
    this.groups = groups;
  }

  @Override
  boolean step() {
    try {
      if (connection == null) {
        connection = node.connect();
      }
      ask(groups.get(random.nextInt(groups.size())));
      return true;
    } catch (UncheckedIOException down) {
      close();
      return false;
    }
  }

  private void ask(String group) {
    var request = new OffsetFetchRequestData().setGroupId(group).setTopics(null);
    long askedAt = history.now();
    OffsetFetchResponseData answer = connection.call(request.setRequireStable(true), 7);
    for (var topic : answer.topics()) {
      for (var offset : topic.partitions()) {
        if (offset.errorCode() == 0) {
          var partition = new TopicPartition(topic.name(), offset.partitionIndex());
          history.saw(History.committed(group, partition), offset.committedOffset(), askedAt);
        }
      }
    }
  }

  @Override
  void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
