package dev.freshet.server.metrics;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.Access;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.binder.jvm.ClassLoaderMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Micrometer registry with the JVM's meters, and with the broker's readings for the length of one
 * scrape. As meters those would have to be kept in step with topics, and be the same for every
 * caller. Scrapes must take turns.
 */
final class Scraper {
  /** Prometheus' own checker refuses these names. */
  private static final Set<String> MISNAMED = Set.of("system.cpu.count", "process.cpu.time");

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Supplier<MetadataImage> image;
  private final BooleanSupplier ready;
  private final @Nullable BrokerReadings broker;
  private MetricSnapshots current = MetricSnapshots.of();

  Scraper(Supplier<MetadataImage> image, BooleanSupplier ready, @Nullable Sources sources) {
    this.image = image;
    this.ready = ready;
    broker = sources == null ? null : new BrokerReadings(sources);
    registry.getPrometheusRegistry().register((MultiCollector) () -> current);
    registry.config().meterFilter(MeterFilter.deny(id -> MISNAMED.contains(id.getName())));
    Stream.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ClassLoaderMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
    // Micrometer's binder for these would leave listeners in a JVM that outlives the broker.
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      FunctionCounter.builder(
              "jvm.gc.collections", collector, each -> (double) each.getCollectionCount())
          .description("Garbage collections.")
          .tag("gc", collector.getName())
          .register(registry);
      FunctionCounter.builder("jvm.gc.time", collector, each -> each.getCollectionTime() / 1e3)
          .description("Time that they took.")
          .baseUnit("seconds")
          .tag("gc", collector.getName())
          .register(registry);
    }
  }

  String scrape(Access access) {
    var readings = new Readings();
    readings.add(Metric.READY, ready.getAsBoolean() ? 1 : 0);
    MetadataImage now = image.get();
    PartitionReadings.ofCluster(now, readings);
    if (broker != null) {
      broker.addTo(readings, now, access);
    }
    current = readings.snapshots();
    try {
      return registry.scrape();
    } finally {
      current = MetricSnapshots.of();
    }
  }
}
