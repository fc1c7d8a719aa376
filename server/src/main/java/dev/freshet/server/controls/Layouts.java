package dev.freshet.server.controls;

import static dev.freshet.server.api.ItemGuard.joined;
import static dev.freshet.server.controls.AnswerLists.absorb;
import static dev.freshet.server.controls.AnswerLists.appendKeyed;
import static dev.freshet.server.controls.AnswerLists.copies;
import static dev.freshet.server.controls.AnswerLists.key;
import static dev.freshet.server.controls.AnswerLists.merged;
import static org.apache.kafka.common.Uuid.ZERO_UUID;

import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResultCollection;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgePartition;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgeTopic;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;

/** The APIs whose requests a fault can hit by topic or partition. */
final class Layouts {
  static final List<String> APIS =
      List.of(
          "Produce",
          "Fetch",
          "ShareFetch",
          "ShareAcknowledge",
          "ListOffsets",
          "OffsetCommit",
          "TxnOffsetCommit",
          "DeleteRecords",
          "Metadata",
          "CreateTopics",
          "CreatePartitions",
          "DeleteTopics");

  private Layouts() {}

  /** Of one of {@link #APIS}. */
  static Layout<?, ?> of(String api) {
    return switch (api) {
      case "Produce" -> produce();
      case "Fetch" -> fetch();
      case "ShareFetch" -> shareFetch();
      case "ShareAcknowledge" -> shareAcknowledge();
      case "ListOffsets" -> listOffsets();
      case "OffsetCommit" -> offsetCommit();
      case "TxnOffsetCommit" -> txnOffsetCommit();
      case "DeleteRecords" -> deleteRecords();
      case "Metadata" -> metadata();
      case "CreateTopics" -> createTopics();
      case "CreatePartitions" -> createPartitions();
      case "DeleteTopics" -> deleteTopics();
      default -> throw new IllegalArgumentException(api);
    };
  }

  private static Layout<?, ?> produce() {
    return new Layout<>(
        ProduceRequestData.class,
        ProduceResponseData.class,
        List.of(
            new Listing<>(
                ProduceRequestData::topicData,
                TopicProduceData::name,
                TopicProduceData::topicId,
                TopicProduceData::partitionData,
                PartitionProduceData::index)),
        (answer, more) ->
            appendKeyed(
                answer.responses(),
                absorb(
                    answer.responses(),
                    more.responses(),
                    topic -> key(topic.name(), topic.topicId()),
                    (topic, extra) ->
                        topic.setPartitionResponses(
                            joined(topic.partitionResponses(), extra.partitionResponses()))),
                TopicProduceResponse::name,
                TopicProduceResponse::setName));
  }

  private static Layout<?, ?> fetch() {
    return new Layout<>(
        FetchRequestData.class,
        FetchResponseData.class,
        List.of(
            new Listing<>(
                FetchRequestData::topics,
                FetchTopic::topic,
                FetchTopic::topicId,
                FetchTopic::partitions,
                FetchPartition::partition)),
        (answer, more) ->
            answer.setResponses(
                merged(
                    answer.responses(),
                    more.responses(),
                    topic -> key(topic.topic(), topic.topicId()),
                    topic -> topic.partitions(),
                    (topic, all) -> topic.setPartitions(all))));
  }

  private static Layout<?, ?> shareFetch() {
    return new Layout<>(
        ShareFetchRequestData.class,
        ShareFetchResponseData.class,
        List.of(
            new Listing<>(
                ShareFetchRequestData::topics,
                topic -> null,
                ShareFetchRequestData.FetchTopic::topicId,
                ShareFetchRequestData.FetchTopic::partitions,
                ShareFetchRequestData.FetchPartition::partitionIndex)),
        null);
  }

  private static Layout<?, ?> shareAcknowledge() {
    return new Layout<>(
        ShareAcknowledgeRequestData.class,
        ShareAcknowledgeResponseData.class,
        List.of(
            new Listing<>(
                ShareAcknowledgeRequestData::topics,
                topic -> null,
                AcknowledgeTopic::topicId,
                AcknowledgeTopic::partitions,
                AcknowledgePartition::partitionIndex)),
        null);
  }

  private static Layout<?, ?> listOffsets() {
    return new Layout<>(
        ListOffsetsRequestData.class,
        ListOffsetsResponseData.class,
        List.of(
            new Listing<>(
                ListOffsetsRequestData::topics,
                ListOffsetsTopic::name,
                topic -> ZERO_UUID,
                ListOffsetsTopic::partitions,
                ListOffsetsPartition::partitionIndex)),
        (answer, more) ->
            answer.setTopics(
                merged(
                    answer.topics(),
                    more.topics(),
                    topic -> topic.name(),
                    topic -> topic.partitions(),
                    (topic, all) -> topic.setPartitions(all))));
  }

  private static Layout<?, ?> offsetCommit() {
    return new Layout<>(
        OffsetCommitRequestData.class,
        OffsetCommitResponseData.class,
        List.of(
            new Listing<>(
                OffsetCommitRequestData::topics,
                OffsetCommitRequestTopic::name,
                OffsetCommitRequestTopic::topicId,
                OffsetCommitRequestTopic::partitions,
                OffsetCommitRequestPartition::partitionIndex)),
        (answer, more) ->
            answer.setTopics(
                merged(
                    answer.topics(),
                    more.topics(),
                    topic -> key(topic.name(), topic.topicId()),
                    topic -> topic.partitions(),
                    (topic, all) -> topic.setPartitions(all))));
  }

  private static Layout<?, ?> txnOffsetCommit() {
    return new Layout<>(
        TxnOffsetCommitRequestData.class,
        TxnOffsetCommitResponseData.class,
        List.of(
            new Listing<>(
                TxnOffsetCommitRequestData::topics,
                TxnOffsetCommitRequestTopic::name,
                TxnOffsetCommitRequestTopic::topicId,
                TxnOffsetCommitRequestTopic::partitions,
                TxnOffsetCommitRequestPartition::partitionIndex)),
        (answer, more) ->
            answer.setTopics(
                merged(
                    answer.topics(),
                    more.topics(),
                    topic -> key(topic.name(), topic.topicId()),
                    topic -> topic.partitions(),
                    (topic, all) -> topic.setPartitions(all))));
  }

  private static Layout<?, ?> deleteRecords() {
    return new Layout<>(
        DeleteRecordsRequestData.class,
        DeleteRecordsResponseData.class,
        List.of(
            new Listing<>(
                DeleteRecordsRequestData::topics,
                DeleteRecordsTopic::name,
                topic -> ZERO_UUID,
                DeleteRecordsTopic::partitions,
                DeleteRecordsPartition::partitionIndex)),
        (answer, more) ->
            appendKeyed(
                answer.topics(),
                absorb(
                    answer.topics(),
                    more.topics(),
                    DeleteRecordsTopicResult::name,
                    (topic, extra) -> {
                      var all = new DeleteRecordsPartitionResultCollection();
                      all.addAll(copies(topic.partitions()));
                      all.addAll(copies(extra.partitions()));
                      topic.setPartitions(all);
                    }),
                DeleteRecordsTopicResult::name,
                DeleteRecordsTopicResult::setName));
  }

  private static Layout<?, ?> metadata() {
    return new Layout<>(
        MetadataRequestData.class,
        MetadataResponseData.class,
        List.of(
            Listing.ofTopics(
                MetadataRequestData::topics,
                MetadataRequestTopic::name,
                MetadataRequestTopic::topicId)),
        (answer, more) -> {
          // In version 0, a request that has lost all its topics asks for every one.
          KeyedLists.retain(
              answer.topics(),
              topic ->
                  more.topics().stream().noneMatch(refused -> refused.name().equals(topic.name())),
              MetadataResponseTopic::name,
              MetadataResponseTopic::setName);
          appendKeyed(
              answer.topics(),
              more.topics(),
              MetadataResponseTopic::name,
              MetadataResponseTopic::setName);
        });
  }

  private static Layout<?, ?> createTopics() {
    return new Layout<>(
        CreateTopicsRequestData.class,
        CreateTopicsResponseData.class,
        List.of(
            Listing.ofTopics(
                CreateTopicsRequestData::topics, CreatableTopic::name, topic -> ZERO_UUID)),
        (answer, more) ->
            appendKeyed(
                answer.topics(),
                more.topics(),
                CreatableTopicResult::name,
                CreatableTopicResult::setName));
  }

  private static Layout<?, ?> createPartitions() {
    return new Layout<>(
        CreatePartitionsRequestData.class,
        CreatePartitionsResponseData.class,
        List.of(
            Listing.ofTopics(
                CreatePartitionsRequestData::topics,
                CreatePartitionsTopic::name,
                topic -> ZERO_UUID)),
        (answer, more) -> answer.setResults(joined(answer.results(), more.results())));
  }

  private static Layout<?, ?> deleteTopics() {
    return new Layout<>(
        DeleteTopicsRequestData.class,
        DeleteTopicsResponseData.class,
        List.of(
            Listing.ofTopics(
                DeleteTopicsRequestData::topics, DeleteTopicState::name, DeleteTopicState::topicId),
            Listing.ofTopics(DeleteTopicsRequestData::topicNames, name -> name, name -> ZERO_UUID)),
        (answer, more) ->
            appendKeyed(
                answer.responses(),
                more.responses(),
                DeletableTopicResult::name,
                DeletableTopicResult::setName));
  }
}
