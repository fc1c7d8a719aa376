package dev.freshet.server.group.record;

import dev.freshet.server.group.record.ShareGroupRecord.Assigned;
import dev.freshet.server.group.record.ShareGroupRecord.Profile;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTopics;
import java.util.Set;

/** Counts the topics, partitions and tasks in a record: they take far more heap than log. */
final class RecordItems {
  private RecordItems() {}

  static int in(GroupRecord record) {
    if (record instanceof ConsumerGroupRecord ofConsumers) {
      return in(ofConsumers);
    } else if (record instanceof ShareGroupRecord ofSharers) {
      return in(ofSharers);
    }
    return record instanceof StreamsGroupRecord ofStreams ? in(ofStreams) : 0;
  }

  private static int in(ConsumerGroupRecord record) {
    if (record instanceof ConsumerGroupRecord.MemberDescribed member && member.metadata() != null) {
      return member.metadata().topicNames().size();
    } else if (record instanceof ConsumerGroupRecord.MemberTargeted member
        && member.target() != null) {
      return member.target().size();
    } else if (record instanceof ConsumerGroupRecord.MemberHolds member
        && member.holdings() != null) {
      return member.holdings().assigned().size() + member.holdings().revoking().size();
    }
    return 0;
  }

  private static int in(ShareGroupRecord record) {
    if (record.value() instanceof Profile profile) {
      return profile.topicNames().size();
    } else if (record.value() instanceof Set<?> target) {
      return target.size();
    } else if (record.value() instanceof Assigned assigned) {
      return assigned.partitions().size();
    } else if (record instanceof ShareTopics topics && topics.value() != null) {
      return topics.value().values().stream()
          .mapToInt(topic -> 1 + topic.initializing().size() + topic.initialized().size())
          .sum();
    }
    return 0;
  }

  private static int in(StreamsGroupRecord record) {
    if (record instanceof StreamsGroupRecord.TopologyStored stored) {
      return stored.topology().subtopologies().size() + stored.topology().topics().size();
    } else if (record instanceof StreamsGroupRecord.MemberDescribed member) {
      return member.metadata().tags().size();
    } else if (record instanceof StreamsGroupRecord.MemberTargeted member) {
      return member.target().active().size() + member.target().standby().size();
    }
    return record instanceof StreamsGroupRecord.MemberHolds member
        ? member.holdings().all().size()
        : 0;
  }
}
