package dev.freshet.server.metrics;

import dev.freshet.server.meter.Latencies;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The values of one scrape. One thread owns it. */
final class Readings {
  private static final String COUNTER_ENDING = "_total";

  private final Map<Metric, Map<List<String>, Double>> values = new EnumMap<>(Metric.class);
  private final Map<Metric, Map<List<String>, Latencies>> histograms = new EnumMap<>(Metric.class);
  private boolean incomplete;

  /** Values with the same labels are summed. */
  void add(Metric metric, double value, String... labels) {
    values
        .computeIfAbsent(metric, unused -> new HashMap<>())
        .merge(List.of(labels), value, Double::sum);
  }

  void add(Metric metric, Latencies latencies, String... labels) {
    histograms.computeIfAbsent(metric, unused -> new HashMap<>()).put(List.of(labels), latencies);
  }

  void markIncomplete() {
    incomplete = true;
  }

  /** Ends the scrape. */
  MetricSnapshots snapshots() {
    add(Metric.INCOMPLETE, incomplete ? 1 : 0);
    List<MetricSnapshot> all = new ArrayList<>();
    values.forEach(
        (metric, series) ->
            all.add(
                metric.exposedName.endsWith(COUNTER_ENDING)
                    ? counter(metric, series)
                    : gauge(metric, series)));
    histograms.forEach((metric, series) -> all.add(histogram(metric, series)));
    return new MetricSnapshots(all);
  }

  private static MetricSnapshot counter(Metric metric, Map<List<String>, Double> series) {
    String name =
        metric.exposedName.substring(0, metric.exposedName.length() - COUNTER_ENDING.length());
    var family = CounterSnapshot.builder().name(name).help(metric.help);
    series.forEach(
        (labels, value) ->
            family.dataPoint(
                CounterDataPointSnapshot.builder()
                    .labels(Labels.of(metric.labels, labels))
                    .value(value)
                    .build()));
    return family.build();
  }

  private static MetricSnapshot gauge(Metric metric, Map<List<String>, Double> series) {
    var family = GaugeSnapshot.builder().name(metric.exposedName).help(metric.help);
    series.forEach(
        (labels, value) ->
            family.dataPoint(
                GaugeDataPointSnapshot.builder()
                    .labels(Labels.of(metric.labels, labels))
                    .value(value)
                    .build()));
    return family.build();
  }

  private static MetricSnapshot histogram(Metric metric, Map<List<String>, Latencies> series) {
    var family = HistogramSnapshot.builder().name(metric.exposedName).help(metric.help);
    series.forEach(
        (labels, latencies) ->
            family.dataPoint(
                HistogramDataPointSnapshot.builder()
                    .labels(Labels.of(metric.labels, labels))
                    .classicHistogramBuckets(
                        ClassicHistogramBuckets.of(Latencies.boundsSeconds(), latencies.counts()))
                    .sum(latencies.totalSeconds())
                    .build()));
    return family.build();
  }
}
