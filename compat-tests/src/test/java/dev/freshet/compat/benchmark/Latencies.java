package dev.freshet.compat.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** How long records took from a stock producer to a stock consumer, one at a time. */
record Latencies(double p50Micros, double p99Micros) {
  static Latencies of(StockClients clients, Duration time) throws Exception {
    var values = new JsonRecords();
    clients.passRecord(values.nextValue()); // Connects, and joins the group.
    LongStream.Builder samples = LongStream.builder();
    var elapsed = new Stopwatch();
    do {
      samples.add(clients.passRecord(values.nextValue()));
    } while (elapsed.isWithin(time));
    long[] nanos = samples.build().sorted().toArray();
    return new Latencies(nanos[nanos.length / 2] / 1e3, nanos[(int) (nanos.length * 0.99)] / 1e3);
  }

  List<Figure> figures(String name) {
    return List.of(
        new Figure(name + " (p50 µs)", p50Micros), new Figure(name + " (p99 µs)", p99Micros));
  }
}
