package dev.freshet.server.console;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.advice.Inspection;
import dev.freshet.server.advice.KeySource;
import dev.freshet.server.advice.Report;
import dev.freshet.server.console.ask.Brokers;
import dev.freshet.server.console.ask.ListExtents;
import dev.freshet.server.console.ask.ReadKeys;
import dev.freshet.server.console.ask.Unanswered;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Reads the keys for one inspection from their leaders, for as long as somebody waits for it. */
final class ClusterKeys implements KeySource {
  private final Brokers brokers;
  private final Map<String, TopicImage> topics = new LinkedHashMap<>();
  private final BooleanSupplier wanted;

  ClusterKeys(Brokers brokers, List<TopicImage> topics, BooleanSupplier wanted) {
    this.brokers = brokers;
    this.wanted = wanted;
    topics.forEach(topic -> this.topics.put(topic.name(), topic));
  }

  Report inspect() {
    try {
      return Inspection.run(this, List.copyOf(topics.keySet()), Inspection.Limits.DEFAULT, true);
    } catch (IOException e) {
      throw new Unanswered(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public List<Extent> extents(String name) throws IOException {
    TopicImage topic = requireNonNull(topics.get(name));
    Map<Integer, ListExtents> questions = new HashMap<>();
    for (int index = 0; index < topic.partitions().size(); index++) {
      questions
          .computeIfAbsent(
              leaderOf(topic, index),
              id -> new ListExtents(topic.id().toString(), new ArrayList<>()))
          .partitions()
          .add(index);
    }
    Map<Integer, Extent> extents = new TreeMap<>();
    for (var answer : brokers.askEach(questions).all().entrySet()) {
      List<Integer> asked = requireNonNull(questions.get(answer.getKey())).partitions();
      for (int place = 0; place < asked.size(); place++) {
        extents.put(asked.get(place), answer.getValue().extents().get(place));
      }
    }
    return List.copyOf(extents.values());
  }

  @Override
  public void read(String name, List<Span> spans, Sink sink) throws IOException {
    if (!wanted.getAsBoolean()) {
      throw new IOException("The client has gone.");
    }
    TopicImage topic = requireNonNull(topics.get(name));
    Map<Integer, ReadKeys> questions = new HashMap<>();
    for (Span span : spans) {
      questions
          .computeIfAbsent(
              leaderOf(topic, span.partition()),
              id -> new ReadKeys(topic.id().toString(), new ArrayList<>()))
          .spans()
          .add(span);
    }
    for (ReadKeys.Answer answer : brokers.askEach(questions).all().values()) {
      for (ReadKeys.Keys keys : answer.spans()) {
        for (String key : keys.base64()) {
          sink.key(
              keys.partition(),
              key == null ? null : ByteBuffer.wrap(Base64.getDecoder().decode(key)));
        }
        sink.passed(keys.partition(), keys.nextOffset(), keys.bytesRead());
      }
    }
  }

  private static int leaderOf(TopicImage topic, int index) throws IOException {
    PartitionImage partition = topic.partitions().get(index);
    if (!partition.hasLeader()) {
      throw new IOException("Partition " + topic.name() + "-" + index + " has no leader.");
    }
    return partition.leader();
  }
}
