package dev.freshet.server.api.quotas;

import static dev.freshet.server.api.quotas.AlterClientQuotasHandler.CLIENT_ID;
import static dev.freshet.server.api.quotas.AlterClientQuotasHandler.IP;
import static dev.freshet.server.api.quotas.AlterClientQuotasHandler.USER;
import static dev.freshet.server.config.ConfigException.printable;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataRecord.QuotasSet;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.QuotaEntity;
import dev.freshet.server.metadata.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData.ComponentData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.EntityData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.EntryData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.ValueData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** DescribeClientQuotas. Its versions act alike. An address never has a quota. */
final class DescribeClientQuotasHandler {
  // How a part of the filter matches an entity's name.
  private static final byte EXACT = 0;
  private static final byte DEFAULT = 1;
  private static final byte ANY = 2;

  private DescribeClientQuotasHandler() {}

  static CompletableFuture<DescribeClientQuotasResponseData> handle(
      MetadataImage image, DescribeClientQuotasRequestData request) {
    Map<String, ComponentData> filter;
    try {
      filter = byType(request.components());
    } catch (Refusal refusal) {
      Outcome<?> outcome = refusal.outcome();
      return completedFuture(
          refuse(request, (short) 0, outcome.error()).setErrorMessage(outcome.message()));
    }
    var answer = new DescribeClientQuotasResponseData().setErrorMessage(null);
    for (QuotasSet set : image.access().quotas()) {
      if (!filter.containsKey(IP)
          && matches(filter.get(USER), set.entity().user(), request.strict())
          && matches(filter.get(CLIENT_ID), set.entity().clientId(), request.strict())) {
        answer.entries().add(describe(set));
      }
    }
    return completedFuture(answer);
  }

  static DescribeClientQuotasResponseData refuse(
      DescribeClientQuotasRequestData request, short version, Errors error) {
    return new DescribeClientQuotasResponseData()
        .setErrorCode(error.code())
        .setErrorMessage(null)
        .setEntries(null);
  }

  private static Map<String, ComponentData> byType(List<ComponentData> components) throws Refusal {
    Map<String, ComponentData> filter = new HashMap<>();
    for (ComponentData part : components) {
      String type = part.entityType();
      if (!Set.of(USER, CLIENT_ID, IP).contains(type)) {
        throw new Refusal(
            type.isEmpty() ? Errors.INVALID_REQUEST : Errors.UNSUPPORTED_VERSION,
            "There is no entity type '" + printable(type) + "'.");
      }
      if (filter.put(type, part) != null) {
        throw new Refusal(Errors.INVALID_REQUEST, "A filter may have only one " + type + ".");
      }
      if (part.matchType() < EXACT
          || part.matchType() > ANY
          || (part.matchType() == EXACT) != (part.match() != null)) {
        throw new Refusal(
            Errors.INVALID_REQUEST, "A filter matches a name, or else the default or any name.");
      }
    }
    if (filter.containsKey(IP) && filter.size() > 1) {
      throw new Refusal(
          Errors.INVALID_REQUEST, "A filter cannot have both an ip and another part.");
    }
    return filter;
  }

  private static boolean matches(
      @Nullable ComponentData wanted, @Nullable String name, boolean strict) {
    if (wanted == null || name == null) {
      return wanted == null && (name == null || !strict);
    }
    return wanted.matchType() == ANY
        || (name.equals(QuotaEntity.DEFAULT)
            ? wanted.matchType() == DEFAULT
            : name.equals(wanted.match()));
  }

  private static EntryData describe(QuotasSet set) {
    var entry = new EntryData();
    addPart(entry, USER, set.entity().user());
    addPart(entry, CLIENT_ID, set.entity().clientId());
    new TreeMap<>(set.quotas())
        .forEach((key, rate) -> entry.values().add(new ValueData().setKey(key).setValue(rate)));
    return entry;
  }

  private static void addPart(EntryData entry, String type, @Nullable String name) {
    if (name != null) {
      entry
          .entity()
          .add(
              new EntityData()
                  .setEntityType(type)
                  .setEntityName(name.equals(QuotaEntity.DEFAULT) ? null : name));
    }
  }
}
