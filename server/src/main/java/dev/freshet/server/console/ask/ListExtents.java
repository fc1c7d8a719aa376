package dev.freshet.server.console.ask;

import dev.freshet.server.advice.KeySource.Extent;
import java.util.List;

/** Asks where some partitions start, and up to where they are stable. */
public record ListExtents(String topicId, List<Integer> partitions)
    implements Question<ListExtents.Answer> {
  /** In the order of the question. */
  public record Answer(List<Extent> extents) {}

  @Override
  public Class<Answer> answerType() {
    return Answer.class;
  }

  @Override
  public Answer answer(LocalBroker node) {
    return new Answer(
        partitions.stream()
            .map(index -> Led.require(node, topicId, index).log())
            .map(log -> new Extent(log.startOffset(), log.stableEnd().offset()))
            .toList());
  }
}
