package dev.freshet.server.meter;

import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** The latencies and errors of one API. Safe for any thread. */
public final class ApiMeter {
  private static final int PRODUCE = 0;
  private static final int FETCH = 1;
  private static final int METADATA = 3;
  private static final int API_VERSIONS = 18;

  private final Latencies latencies = new Latencies();
  private final Map<Short, LongAdder> errors = new ConcurrentHashMap<>();
  private volatile @Nullable ErrorFields fields;

  public Latencies latencies() {
    return latencies;
  }

  /** How often each error code was sent. */
  public Map<Short, LongAdder> errors() {
    return Collections.unmodifiableMap(errors);
  }

  /** The APIs of the data path and of a client's first contact are spared the reflection. */
  void countErrorsIn(ApiMessage answer) {
    switch (answer.apiKey()) {
      case PRODUCE -> countIn((ProduceResponseData) answer);
      case FETCH -> countIn((FetchResponseData) answer);
      case METADATA -> countIn((MetadataResponseData) answer);
      case API_VERSIONS -> count(((ApiVersionsResponseData) answer).errorCode());
      default -> {
        ErrorFields known = fields;
        if (known == null) {
          known = ErrorFields.of(answer.getClass());
          fields = known;
        }
        known.countIn(answer, this);
      }
    }
  }

  private void countIn(ProduceResponseData answer) {
    for (var topic : answer.responses()) {
      var partitions = topic.partitionResponses();
      for (int index = 0; index < partitions.size(); index++) {
        count(partitions.get(index).errorCode());
      }
    }
  }

  private void countIn(FetchResponseData answer) {
    count(answer.errorCode());
    for (var topic : answer.responses()) {
      for (var partition : topic.partitions()) {
        count(partition.errorCode());
      }
    }
  }

  private void countIn(MetadataResponseData answer) {
    count(answer.errorCode());
    for (var topic : answer.topics()) {
      count(topic.errorCode());
      for (var partition : topic.partitions()) {
        count(partition.errorCode());
      }
    }
  }

  void count(short errorCode) {
    if (errorCode != 0) {
      errors.computeIfAbsent(errorCode, code -> new LongAdder()).increment();
    }
  }
}
