package dev.freshet.server.api.transactions;

import static dev.freshet.server.security.acl.Operation.IDEMPOTENT_WRITE;
import static dev.freshet.server.security.acl.Operation.READ;
import static dev.freshet.server.security.acl.Operation.WRITE;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;

/** What a transactional producer sends needs Write on its transactional id. */
final class ProducerGuards {
  private ProducerGuards() {}

  /**
   * Without a transactional id, it needs Write on some topic, or IdempotentWrite on the cluster.
   */
  static Guard<InitProducerIdRequestData, InitProducerIdResponseData> init() {
    return Guard.needing(
        (caller, request) -> {
          if (request.transactionalId() != null) {
            return caller.checkTransaction(WRITE, request.transactionalId());
          }
          return caller.access().mayOnAny(WRITE, TOPIC)
              ? Errors.NONE
              : caller.checkCluster(IDEMPOTENT_WRITE);
        },
        (request, version, error) ->
            new InitProducerIdResponseData()
                .setErrorCode(error.code())
                .setProducerEpoch((short) -1));
  }

  static Guard<AddOffsetsToTxnRequestData, AddOffsetsToTxnResponseData> addOffsets() {
    return Guard.needing(
        (caller, request) -> checkOffsets(caller, request.transactionalId(), request.groupId()),
        (request, version, error) -> new AddOffsetsToTxnResponseData().setErrorCode(error.code()));
  }

  static Guard<EndTxnRequestData, EndTxnResponseData> end() {
    return Guard.needing(
        (caller, request) -> caller.checkTransaction(WRITE, request.transactionalId()),
        (request, version, error) -> new EndTxnResponseData().setErrorCode(error.code()));
  }

  /** A group's offsets also need Read on the group. */
  static Errors checkOffsets(Caller caller, String transactionalId, String groupId) {
    Errors error = caller.checkTransaction(WRITE, transactionalId);
    return error == Errors.NONE ? caller.checkGroup(READ, groupId) : error;
  }
}
