package dev.freshet.compat.harness;

import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.records;
import static dev.freshet.compat.harness.Answers.values;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.protocol.Errors;

/** A new topic's only partition, and a connection to use it through. */
public record OnePartition(Topic topic, RawClient client) implements AutoCloseable {
  public static OnePartition create(BrokerProcess broker) {
    return create(broker, Map.of());
  }

  public static OnePartition create(BrokerProcess broker, Map<String, String> configs) {
    return new OnePartition(broker.createTopic(1, configs), broker.connect());
  }

  /** The same partition through a new connection, once a restarted broker serves it. */
  public OnePartition reconnect(BrokerProcess broker) {
    close();
    broker.awaitServed(topic, 1);
    return new OnePartition(topic, broker.connect());
  }

  /** Writes a batch that must be accepted, and returns its base offset. */
  public long append(Batch batch) {
    var answer = client.produce(topic, 0, batch);
    assertThat(error(answer)).as(answer.errorMessage()).isEqualTo(Errors.NONE);
    return answer.baseOffset();
  }

  /** Writes records that must be refused with no trace, and returns the reason. */
  public Errors refusal(byte[] records) {
    long end = endOffset();
    var answer = client.produce(Requests.produce(topic, 0, records), 12);
    assertThat(answer.baseOffset()).as("base offset with %s", error(answer)).isEqualTo(-1);
    assertThat(answer.logAppendTimeMs()).isEqualTo(-1);
    assertThat(endOffset()).isEqualTo(end);
    return error(answer);
  }

  public Errors refusal(Batch batch) {
    return refusal(batch.bytes());
  }

  public PartitionData fetch(long offset) {
    return client.fetch(topic, 0, offset);
  }

  /** Every value, read in as many fetches as it takes. Offsets must start at 0 and have no gap. */
  public List<String> allValues() {
    var all = new ArrayList<String>();
    long end = endOffset();
    while (all.size() < end) {
      PartitionData answer = fetch(all.size());
      assertThat(records(answer)).isNotEmpty();
      assertThat(records(answer).get(0).offset()).isEqualTo(all.size());
      all.addAll(values(answer));
    }
    return all;
  }

  public ListOffsetsPartitionResponse offsetFor(long timestamp) {
    var answer = client.listOffsets(Requests.listOffsets(topic.name(), 0, timestamp), 11);
    assertThat(error(answer)).isEqualTo(Errors.NONE);
    return answer;
  }

  public long endOffset() {
    return client.endOffset(topic, 0);
  }

  /** The partition's files that have a suffix, oldest segment first. */
  public List<Path> files(BrokerProcess broker, String suffix) throws IOException {
    try (var files = Files.list(broker.dataDir().resolve(topic.partition(0).toString()))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
