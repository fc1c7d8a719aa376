package dev.freshet.server.controls;

import static dev.freshet.server.controls.ControlException.quoted;

import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import dev.freshet.server.transaction.Found;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.ProducerState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Puts into words what a control saw when it gave up. One thread uses it, for one message. */
final class Sightings {
  private static final int MAX_LINES = 50;

  private final Nodes nodes;
  private final Access reader;
  private final List<String> lines = new ArrayList<>();
  private final Map<Long, String> transactionalIds = new HashMap<>();

  /** It names no topic and no transactional id that the reader may not describe. */
  Sightings(Nodes nodes, Access reader) {
    this.nodes = nodes;
    this.reader = reader;
  }

  Sightings line(String text) {
    lines.add(text);
    return this;
  }

  Sightings group(GroupReport group) {
    int size = group.members().size();
    line("The group is %s with %d member%s.".formatted(group.state(), size, size == 1 ? "" : "s"));
    for (GroupReport.Member member : group.seenBy(reader).members()) {
      line(
          "Member %s (client id %s, at %s) holds %s."
              .formatted(
                  quoted(member.id()),
                  quoted(member.clientId()),
                  member.host(),
                  member.assignment().isEmpty()
                      ? "no partition"
                      : quoted(member.assignment().toString())));
    }
    return this;
  }

  Sightings lagging(List<Position> positions) {
    for (Position at : positions) {
      if (at.lag() > 0 && at.isSeenBy(reader)) {
        line(
            "%s-%d lags by %d: it ends at %d, and the group has committed %s%s."
                .formatted(
                    at.topic(),
                    at.partition(),
                    at.lag(),
                    at.endOffset(),
                    at.committedOffset() < 0 ? "nothing" : at.committedOffset(),
                    at.commitPending()
                        ? ", with a later commit in a transaction that is still open"
                        : ""));
        openTransactions(nodes.partition(nodes.topic(at.topic()), at.partition()).log());
      }
    }
    return this;
  }

  Sightings partitions(TopicImage topic, List<Integer> indexes) {
    for (int index : indexes) {
      Partition partition = nodes.partition(topic, index);
      Log log = partition.log();
      line(
          "%s starts at offset %d and ends at %d."
              .formatted(log.id().name(), log.startOffset(), log.highWatermark().offset()));
      openTransactions(log);
    }
    return this;
  }

  Sightings openTransactions(Log log) {
    for (ProducerState producer : log.producers().all()) {
      if (producer.isInTransaction()) {
        line(
            "An open transaction of %s holds %s back from offset %d."
                .formatted(
                    ownerOf(producer.producerId()), log.id().name(), producer.transactionOffset()));
      }
    }
    return this;
  }

  private String ownerOf(long producerId) {
    if (transactionalIds.isEmpty()) {
      for (Node node : nodes.live()) {
        for (Found found : Patience.resultOf(node.transactions().list())) {
          found
              .transactions()
              .forEach((id, each) -> transactionalIds.put(each.producer().id(), id));
        }
      }
    }
    String id = transactionalIds.get(producerId);
    return id == null || !reader.may(Operation.DESCRIBE, ResourceType.TRANSACTIONAL_ID, id)
        ? "producer " + producerId
        : "transactional id " + quoted(id);
  }

  /** Each sighting on a line of its own, to follow a first sentence. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    lines.stream().limit(MAX_LINES).forEach(line -> text.append("\n  ").append(line));
    if (lines.size() > MAX_LINES) {
      text.append("\n  And ").append(lines.size() - MAX_LINES).append(" more lines like these.");
    }
    return text.toString();
  }
}
