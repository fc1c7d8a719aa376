package dev.freshet.server.metrics;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.sharefetch.Desk;
import dev.freshet.server.group.EndOffsets;
import dev.freshet.server.group.GroupProgress;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.meter.ApiMeter;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.share.Acknowledgement;
import dev.freshet.server.share.DeliveryCounts;
import dev.freshet.server.transaction.Found;
import dev.freshet.server.transaction.Transaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.protocol.Errors;

/** What only a node that serves clients has to tell. */
final class BrokerReadings {
  private final Sources sources;
  private final EndOffsets endOffsets;

  BrokerReadings(Sources sources) {
    this.sources = sources;
    endOffsets =
        new EndOffsets(
            sources.partitions(), sources.peers() == null ? null : sources.peers().get());
  }

  /** Blocks for the coordinators, and for the leaders of what their groups consume. */
  void addTo(Readings readings, MetadataImage image, Access access) {
    var deadline = new Deadline();
    var transactions = sources.transactions().list();
    List<GroupProgress> groups = new ArrayList<>();
    for (var part : sources.groups().progress()) {
      deadline
          .await(part)
          .flatMap(answer -> answer)
          .ifPresentOrElse(groups::addAll, readings::markIncomplete);
    }
    deadline
        .await(transactions)
        .ifPresentOrElse(found -> addTransactions(found, readings), readings::markIncomplete);
    new GroupReadings(access, readings).add(groups, endOffsets, image);
    PartitionReadings.ofBroker(image, sources.partitions(), access, readings);
    readings.add(Metric.SYNC_DURATION, sources.syncTimes());
    addRequests(readings);
    addDeliveries(readings);
  }

  private void addDeliveries(Readings readings) {
    Desk desk = sources.shareDesk().get();
    DeliveryCounts counts = desk == null ? new DeliveryCounts() : desk.shares().counts();
    for (Acknowledgement.Type type : Acknowledgement.Type.values()) {
      readings.add(
          Metric.SHARE_ACKNOWLEDGED,
          (double) counts.acknowledged(type),
          type.name().toLowerCase(Locale.ROOT));
    }
    readings.add(Metric.SHARE_EXPIRED, (double) counts.expiredLocks());
    readings.add(Metric.SHARE_HELD, (double) counts.inFlight());
  }

  private void addTransactions(List<Found> parts, Readings readings) {
    long nowMs = sources.clock().wallMs();
    long oldestMs = nowMs;
    int open = 0;
    for (Found part : parts) {
      if (part.error() != Errors.NONE) {
        readings.markIncomplete();
      }
      for (Transaction transaction : part.transactions().values()) {
        if (transaction.phase().isOpen()) {
          open++;
          oldestMs = Math.min(oldestMs, transaction.startedMs());
        }
      }
    }
    readings.add(Metric.TRANSACTIONS_OPEN, open);
    readings.add(Metric.TRANSACTION_AGE, (nowMs - oldestMs) / 1e3);
  }

  private void addRequests(Readings readings) {
    sources
        .connections()
        .get()
        .forEach((listener, count) -> readings.add(Metric.CONNECTIONS, count, listener));
    readings.add(Metric.CONNECTIONS_DROPPED, sources.requests().droppedConnections().doubleValue());
    for (Api<?> api : sources.apis().all()) {
      ApiMeter meter = sources.requests().of(api.key());
      if (meter != null) {
        readings.add(Metric.REQUEST_DURATION, meter.latencies(), api.name());
        readings.add(
            Metric.REQUESTS, (double) Arrays.stream(meter.latencies().counts()).sum(), api.name());
        meter
            .errors()
            .forEach(
                (code, count) ->
                    readings.add(
                        Metric.REQUEST_ERRORS,
                        count.doubleValue(),
                        api.name(),
                        Errors.forCode(code).name()));
      }
    }
  }
}
