package dev.freshet.server.api.transactions;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.partition.TransactionGate.Claim;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnPartitionResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResultCollection;
import org.apache.kafka.common.protocol.Errors;

/**
 * AddPartitionsToTxn. Version 2 knows PRODUCER_FENCED. From 4 it is meant for brokers: it takes
 * many transactions, can verify without adding, and adds on behalf of transaction version 2.
 */
final class AddPartitionsToTxnHandler implements Handler<AddPartitionsToTxnRequestData> {
  private final TransactionGate transactions;
  private final Supplier<MetadataImage> image;

  AddPartitionsToTxnHandler(TransactionGate transactions, Supplier<MetadataImage> image) {
    this.transactions = transactions;
    this.image = image;
  }

  Api<AddPartitionsToTxnRequestData> api() {
    return new Api<>(
        "AddPartitionsToTxn",
        24,
        0,
        5,
        3,
        () -> new AddPartitionsToTxnRequestData(),
        this,
        () -> new AddPartitionsToTxnGuard());
  }

  @Override
  public CompletableFuture<AddPartitionsToTxnResponseData> handle(
      Call call, AddPartitionsToTxnRequestData request) {
    short version = call.version();
    var response = new AddPartitionsToTxnResponseData();
    if (version < 4) {
      var only =
          new AddPartitionsToTxnTransaction()
              .setTransactionalId(request.v3AndBelowTransactionalId())
              .setProducerId(request.v3AndBelowProducerId())
              .setProducerEpoch(request.v3AndBelowProducerEpoch())
              .setTopics(request.v3AndBelowTopics());
      return admit(only, version)
          .thenApply(result -> response.setResultsByTopicV3AndBelow(result.topicResults()));
    }
    List<CompletableFuture<AddPartitionsToTxnResult>> results = new ArrayList<>();
    for (AddPartitionsToTxnTransaction asked : request.transactions()) {
      results.add(admit(asked, version));
    }
    return Futures.allOf(results)
        .thenApply(
            all -> {
              KeyedLists.fill(
                  response.resultsByTransaction(),
                  all,
                  AddPartitionsToTxnResult::transactionalId,
                  AddPartitionsToTxnResult::setTransactionalId);
              return response;
            });
  }

  private CompletableFuture<AddPartitionsToTxnResult> admit(
      AddPartitionsToTxnTransaction asked, short version) {
    Set<PartitionRef> partitions = new LinkedHashSet<>();
    for (var topic : asked.topics()) {
      topic.partitions().forEach(index -> partitions.add(new PartitionRef(topic.name(), index)));
    }
    MetadataImage metadata = image.get();
    if (!partitions.stream().allMatch(partition -> exists(partition, metadata))) {
      Function<PartitionRef, Errors> refusal =
          partition ->
              exists(partition, metadata)
                  ? Errors.OPERATION_NOT_ATTEMPTED
                  : Errors.UNKNOWN_TOPIC_OR_PARTITION;
      return completedFuture(result(asked, refusal, version));
    }
    var producer = new Producer(asked.producerId(), asked.producerEpoch());
    return transactions
        .admit(
            new Claim(
                asked.transactionalId(), producer, partitions, !asked.verifyOnly(), version >= 4))
        .thenApply(verdict -> result(asked, verdict::on, version));
  }

  private static boolean exists(PartitionRef partition, MetadataImage metadata) {
    TopicImage topic = metadata.topic(partition.topic());
    return topic != null && partition.index() >= 0 && partition.index() < topic.partitions().size();
  }

  private static AddPartitionsToTxnResult result(
      AddPartitionsToTxnTransaction asked, Function<PartitionRef, Errors> errors, short version) {
    return new AddPartitionsToTxnResult()
        .setTransactionalId(asked.transactionalId())
        .setTopicResults(
            topicResults(
                asked.topics(), partition -> Fencing.code(errors.apply(partition), version >= 2)));
  }

  static AddPartitionsToTxnTopicResultCollection topicResults(
      Iterable<AddPartitionsToTxnTopic> asked, Function<PartitionRef, Short> errorCodes) {
    List<AddPartitionsToTxnTopicResult> topics = new ArrayList<>();
    for (var topic : asked) {
      List<AddPartitionsToTxnPartitionResult> partitions = new ArrayList<>();
      for (int index : topic.partitions()) {

        partitions.add(
            new AddPartitionsToTxnPartitionResult()
                .setPartitionIndex(index)
                .setPartitionErrorCode(errorCodes.apply(new PartitionRef(topic.name(), index))));
      }
      var answers = new AddPartitionsToTxnTopicResult().setName(topic.name());
      KeyedLists.fillNumbered(
          answers.resultsByPartition(),
          partitions,
          AddPartitionsToTxnPartitionResult::partitionIndex,
          AddPartitionsToTxnPartitionResult::setPartitionIndex);
      topics.add(answers);
    }
    var results = new AddPartitionsToTxnTopicResultCollection();
    KeyedLists.fill(
        results,
        topics,
        AddPartitionsToTxnTopicResult::name,
        AddPartitionsToTxnTopicResult::setName);
    return results;
  }
}
