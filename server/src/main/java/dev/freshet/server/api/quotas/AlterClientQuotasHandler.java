package dev.freshet.server.api.quotas;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataRecord.QuotasSet;
import dev.freshet.server.metadata.QuotaEntity;
import dev.freshet.server.metadata.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.EntityData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.EntryData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.OpData;
import org.apache.kafka.common.message.AlterClientQuotasResponseData;
import org.apache.kafka.common.protocol.Errors;

/** AlterClientQuotas. Its versions act alike. Each entry succeeds or fails as a whole. */
final class AlterClientQuotasHandler {
  static final String USER = "user";
  static final String CLIENT_ID = "client-id";
  static final String IP = "ip";

  /** Kafka's other kinds of quota. Storing one would let an operator believe that it holds. */
  private static final Set<String> NOT_ENFORCED =
      Set.of("request_percentage", "controller_mutation_rate", "connection_creation_rate");

  private AlterClientQuotasHandler() {}

  static CompletableFuture<AlterClientQuotasResponseData> handle(
      Controller controller, AlterClientQuotasRequestData request) {
    List<EntryData> entries = request.entries();
    return controller
        .decide(entries, AlterClientQuotasHandler::alter, request.validateOnly())
        .thenApply(
            outcomes -> {
              var answer = new AlterClientQuotasResponseData();
              for (int i = 0; i < entries.size(); i++) {
                answer
                    .entries()
                    .add(
                        result(entries.get(i), outcomes.get(i).error())
                            .setErrorMessage(outcomes.get(i).message()));
              }
              return answer;
            });
  }

  static AlterClientQuotasResponseData refuse(
      AlterClientQuotasRequestData request, short version, Errors error) {
    return new AlterClientQuotasResponseData()
        .setEntries(request.entries().stream().map(entry -> result(entry, error)).toList());
  }

  private static QuotaEntity alter(Decision decision, EntryData entry) throws Refusal {
    QuotaEntity entity = entityOf(entry.entity());
    Map<String, Double> before = decision.soFar().access().quotasOf(entity);
    Map<String, Double> quotas = new HashMap<>(before);
    Set<String> seen = new HashSet<>();
    for (OpData operation : entry.ops()) {
      if (!seen.add(operation.key())) {
        throw invalid("An entry may name " + printable(operation.key()) + " only once.");
      }
      if (operation.remove()) {
        quotas.remove(operation.key());
      } else {
        quotas.put(operation.key(), checked(operation.key(), operation.value()));
      }
    }
    if (!quotas.equals(before)) {
      decision.addIfItFits(new QuotasSet(entity, Map.copyOf(quotas)));
    }
    return entity;
  }

  private static double checked(String key, double rate) throws Refusal {
    if (!key.equals(Quota.PRODUCE) && !key.equals(Quota.FETCH)) {
      String fault =
          NOT_ENFORCED.contains(key) ? "Freshet does not enforce " : "There is no quota ";
      throw invalid(fault + printable(key) + ". Use " + Quota.PRODUCE + " or " + Quota.FETCH + ".");
    }
    if (!(rate >= 1 && rate <= (double) Long.MAX_VALUE) || rate != Math.rint(rate)) {
      throw invalid(key + " must be a whole number of bytes a second, from 1 up.");
    }
    return rate;
  }

  private static QuotaEntity entityOf(List<EntityData> parts) throws Refusal {
    Map<String, String> names = new HashMap<>();
    for (EntityData part : parts) {
      String type = part.entityType();
      if (type.equals(IP)) {
        throw invalid(
            "Freshet does not enforce connection_creation_rate. Use max.connections.per.ip.");
      }
      if (!type.equals(USER) && !type.equals(CLIENT_ID)) {
        throw invalid("There is no entity type " + printable(type) + ". Use user or client-id.");
      }
      if ("".equals(part.entityName())) {
        throw invalid("The name of a " + type + " cannot be empty.");
      }
      if (names.put(type, Objects.requireNonNullElse(part.entityName(), QuotaEntity.DEFAULT))
          != null) {
        throw invalid("An entity may have only one " + type + ".");
      }
    }
    if (names.isEmpty()) {
      throw invalid("An entity needs a user, a client-id or both.");
    }
    return new QuotaEntity(names.get(USER), names.get(CLIENT_ID));
  }

  private static Refusal invalid(String message) {
    return new Refusal(Errors.INVALID_REQUEST, message);
  }

  private static AlterClientQuotasResponseData.EntryData result(EntryData entry, Errors error) {
    var result =
        new AlterClientQuotasResponseData.EntryData()
            .setErrorCode(error.code())
            .setErrorMessage(null);
    for (EntityData part : entry.entity()) {
      result
          .entity()
          .add(
              new AlterClientQuotasResponseData.EntityData()
                  .setEntityType(part.entityType())
                  .setEntityName(part.entityName()));
    }
    return result;
  }
}
