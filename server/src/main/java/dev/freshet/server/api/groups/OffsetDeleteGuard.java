package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.DELETE;
import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** OffsetDelete needs Delete on the group and Read on each topic. */
final class OffsetDeleteGuard
    extends ItemGuard<OffsetDeleteRequestData, OffsetDeleteResponseData, OffsetDeleteRequestTopic> {
  OffsetDeleteGuard() {
    super(OffsetDeleteRequestData::topics, OffsetDeleteResponseData::new);
  }

  @Override
  public OffsetDeleteResponseData refuse(
      OffsetDeleteRequestData request, short version, Errors error) {
    return new OffsetDeleteResponseData().setErrorCode(error.code());
  }

  @Override
  protected Errors checkWhole(Caller caller, OffsetDeleteRequestData request) {
    return caller.checkGroup(DELETE, request.groupId());
  }

  @Override
  protected Errors check(Caller caller, OffsetDeleteRequestTopic topic) {
    return caller.checkTopic(READ, topic.name());
  }

  @Override
  protected boolean answersWithoutItems() {
    return true; // The group may not exist.
  }

  @Override
  protected void addRefusals(
      OffsetDeleteResponseData answer, List<Denied<OffsetDeleteRequestTopic>> denied) {
    if (answer.errorCode() == 0) {
      KeyedLists.append(
          answer.topics(),
          resultsOf(denied, OffsetDeleteGuard::refused),
          OffsetDeleteResponseTopic::name,
          OffsetDeleteResponseTopic::setName);
    }
  }

  private static OffsetDeleteResponseTopic refused(OffsetDeleteRequestTopic topic, Errors error) {
    List<OffsetDeleteResponsePartition> partitions = new ArrayList<>();
    for (var asked : topic.partitions()) {
      partitions.add(
          new OffsetDeleteResponsePartition()
              .setPartitionIndex(asked.partitionIndex())
              .setErrorCode(error.code()));
    }
    var result = new OffsetDeleteResponseTopic().setName(topic.name());
    KeyedLists.fillNumbered(
        result.partitions(),
        partitions,
        OffsetDeleteResponsePartition::partitionIndex,
        OffsetDeleteResponsePartition::setPartitionIndex);
    return result;
  }
}
