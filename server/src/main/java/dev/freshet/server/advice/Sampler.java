package dev.freshet.server.advice;

import dev.freshet.server.advice.Inspection.Limits;
import dev.freshet.server.advice.KeySource.Extent;
import dev.freshet.server.advice.KeySource.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Samples one topic. A partition that exceeds its share of the limits is cut into spans, its newest
 * records among them, and the start of each span stands for all of it.
 */
final class Sampler implements KeySource.Sink {
  private static final int SPANS_PER_CALL = 64;
  private static final int MAX_SPANS_PER_PARTITION = 8;

  /** Each span costs at least a batch, so many partitions get fewer spans each. */
  private static final int SPANS_PER_TOPIC = 256;

  /** Shorter spans would mostly fetch the same batch again. */
  private static final int MIN_SPAN_OFFSETS = 1_000;

  private final KeySource source;
  private final String topic;
  private final Limits limits;
  private final List<Extent> extents;
  private final List<Tally> tallies;
  private long recordsRead;
  private long bytesRead;

  /** What one partition has shown so far. */
  private static final class Tally {
    final Map<Key, Sighting> sightings = new HashMap<>();
    final Map<Key, Integer> keysInSpan = new HashMap<>();
    int seenInSpan;
    long nextOffset;
    int seen;
    double records;
    long offsetsPassed;
    long offsetsStoodFor;
    double lowestDensity = 1;
  }

  private Sampler(KeySource source, String topic, Limits limits) throws IOException {
    this.source = source;
    this.topic = topic;
    this.limits = limits;
    extents = source.extents(topic);
    tallies = Stream.generate(Tally::new).limit(extents.size()).toList();
  }

  static Sample sample(KeySource source, String topic, Limits limits) throws IOException {
    var sampler = new Sampler(source, topic, limits);
    for (List<Span> round : sampler.plan()) {
      sampler.read(round);
    }
    return sampler.result();
  }

  /** Rounds that each have at most one span of a partition, the newest records first. */
  private List<List<Span>> plan() {
    long quota = quota();
    long planned = extents.stream().mapToLong(extent -> Math.min(quota, length(extent))).sum();
    double bytesPerRecord = (double) limits.bytes() / Math.max(1, planned);
    int cuts =
        Math.max(
            2, Math.min(MAX_SPANS_PER_PARTITION, SPANS_PER_TOPIC / Math.max(1, extents.size())));
    List<List<Span>> rounds = Stream.<List<Span>>generate(ArrayList::new).limit(cuts).toList();
    for (int partition = 0; partition < extents.size(); partition++) {
      Extent extent = extents.get(partition);
      long worthwhile = Math.min(cuts, Math.max(2, length(extent) / MIN_SPAN_OFFSETS));
      int spans = (int) Math.min(worthwhile, Math.min(quota, length(extent)));
      if (spans == 0) {
        continue;
      }
      long each = (Math.min(quota, length(extent)) + spans - 1) / spans;
      int maxBytes = (int) Math.max(1, each * bytesPerRecord);
      long to = extent.end();
      for (int round = 0; round < spans && to > extent.start(); round++) {
        long from = round == 0 ? to - each : to - (to - extent.start()) / (spans - round);
        if (from < to) {
          rounds.get(round).add(new Span(partition, from, to, (int) each, maxBytes));
        }
        to = from;
      }
    }
    return rounds;
  }

  /** How many records a partition may give, once the short ones have given all theirs. */
  private long quota() {
    long left = limits.records();
    long[] lengths = extents.stream().mapToLong(Sampler::length).sorted().toArray();
    for (int index = 0; index < lengths.length; index++) {
      long share = left / (lengths.length - index);
      if (lengths[index] > share) {
        return Math.max(1, share);
      }
      left -= lengths[index];
    }
    return limits.records();
  }

  private void read(List<Span> round) throws IOException {
    for (int first = 0; first < round.size(); first += SPANS_PER_CALL) {
      if (bytesRead >= limits.bytes() || recordsRead >= limits.records()) {
        return;
      }
      List<Span> spans = new ArrayList<>();
      long left = limits.records() - recordsRead;
      for (Span span : round.subList(first, Math.min(round.size(), first + SPANS_PER_CALL))) {
        int most = (int) Math.min(left, Math.min(span.maxRecords(), span.to() - span.from()));
        if (most > 0) {
          spans.add(new Span(span.partition(), span.from(), span.to(), most, span.maxBytes()));
          tallies.get(span.partition()).nextOffset = span.from();
          left -= most;
        }
      }
      source.read(topic, spans, this);
      spans.forEach(this::weigh);
    }
  }

  @Override
  public void key(int partition, @Nullable ByteBuffer key) {
    Tally tally = tallies.get(partition);
    recordsRead++;
    tally.seenInSpan++;
    if (key != null) {
      tally.keysInSpan.merge(Key.of(key), 1, Integer::sum);
    }
  }

  @Override
  public void passed(int partition, long nextOffset, long bytes) {
    tallies.get(partition).nextOffset = nextOffset;
    bytesRead += bytes;
  }

  private void weigh(Span span) {
    Tally tally = tallies.get(span.partition());
    long passed = Math.min(tally.nextOffset, span.to()) - span.from();
    if (passed > 0) {
      double weight = (double) (span.to() - span.from()) / passed;
      tally.keysInSpan.forEach(
          (key, seen) ->
              tally.sightings.merge(
                  key, new Sighting(key, span.partition(), seen, seen * weight), Sighting::plus));
      tally.seen += tally.seenInSpan;
      tally.records += tally.seenInSpan * weight;
      tally.lowestDensity = Math.min(tally.lowestDensity, (double) tally.seenInSpan / passed);
      tally.offsetsPassed += passed;
      tally.offsetsStoodFor += span.to() - span.from();
    }
    tally.keysInSpan.clear();
    tally.seenInSpan = 0;
  }

  private Sample result() {
    // librdkafka scatters the empty key as it does null, while the other clients hash it.
    Key empty = Key.of(ByteBuffer.allocate(0));
    if (tallies.stream().filter(tally -> tally.sightings.containsKey(empty)).count() > 1) {
      tallies.forEach(tally -> tally.sightings.remove(empty));
    }
    List<Sample.Part> parts = new ArrayList<>();
    Map<Key, List<Sighting>> keys = new HashMap<>();
    boolean whole = true;
    for (int partition = 0; partition < extents.size(); partition++) {
      Tally tally = tallies.get(partition);
      long length = length(extents.get(partition));
      whole &= tally.offsetsPassed == length;
      // Spans that the limits left unread are taken to be like the others.
      double scale = (double) length / Math.max(1, tally.offsetsStoodFor);
      List<Sighting> sightings =
          tally.sightings.values().stream()
              .map(at -> new Sighting(at.key(), at.partition(), at.seen(), at.records() * scale))
              .toList();
      tally.sightings.clear();
      sightings.forEach(at -> keys.computeIfAbsent(at.key(), key -> new ArrayList<>(1)).add(at));
      double records = tally.offsetsStoodFor == 0 ? length : tally.records * scale;
      double fewest = tally.seen + tally.lowestDensity * (length - tally.offsetsPassed);
      parts.add(new Sample.Part(extents.get(partition), records, fewest, tally.seen, sightings));
    }
    return new Sample(topic, parts, keys, bytesRead, whole);
  }

  private static long length(Extent extent) {
    return Math.max(0, extent.end() - extent.start());
  }
}
