package dev.freshet.server.api.groups;

import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.offsets.CommitResult;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;

/** The offsets in a request to commit, each with the way to its answer. */
public final class CommitEntries {
  private final MetadataImage image;
  private final boolean byId;
  private final List<CommitRequest.Entry> known = new ArrayList<>();
  private final List<Consumer<Errors>> answers = new ArrayList<>();

  /** The request names its topics either by id or by name. */
  public CommitEntries(MetadataImage image, boolean byId) {
    this.image = image;
    this.byId = byId;
  }

  /** Takes an entry as the client sent it, and answers at once if its partition does not exist. */
  public void add(CommitRequest.Entry sent, Consumer<Errors> answer) {
    TopicImage topic = byId ? image.topic(sent.topicId()) : image.topic(sent.topic());
    if (topic == null && byId) {
      answer.accept(Errors.UNKNOWN_TOPIC_ID);
    } else if (topic == null
        || sent.partition() < 0
        || sent.partition() >= topic.partitions().size()) {
      answer.accept(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    } else {
      known.add(
          new CommitRequest.Entry(
              topic.name(),
              topic.id(),
              sent.partition(),
              sent.offset(),
              sent.leaderEpoch(),
              sent.metadata()));
      answers.add(answer);
    }
  }

  /** The entries that are still to be answered, with both the name and the id of their topic. */
  public List<CommitRequest.Entry> known() {
    return known;
  }

  public void answer(CommitResult result) {
    for (int i = 0; i < answers.size(); i++) {
      answers.get(i).accept(result.errorOf(i));
    }
  }
}
