package dev.freshet.compat.benchmark;

import static dev.freshet.compat.harness.BrokerKind.FRESHET;
import static dev.freshet.compat.harness.BrokerKind.KAFKA;

import dev.freshet.compat.benchmark.Samples.Spread;
import dev.freshet.compat.benchmark.Workload.Section;
import dev.freshet.compat.harness.BrokerKind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The figures of a run as Markdown tables. A workload that failed contributes only its name. */
final class Report {
  private final Map<Section, Samples> sections = new EnumMap<>(Section.class);
  private final List<Workload> failures = new ArrayList<>();

  /** Three significant digits, which is more than the rounds agree on. */
  static String format(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    var format = NumberFormat.getInstance(Locale.US);
    format.setMaximumFractionDigits(4);
    return format.format(BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  void add(Section section, Samples samples) {
    sections.computeIfAbsent(section, absent -> new Samples()).addAll(samples);
  }

  void addFailure(Workload workload) {
    failures.add(workload);
  }

  boolean hasFailures() {
    return !failures.isEmpty();
  }

  String toMarkdown() {
    var text = new StringBuilder();
    sections.forEach(
        (section, samples) -> text.append("\n### " + section.title + "\n\n" + table(samples)));
    if (hasFailures()) {
      text.append("\n**Failed, and left out:** " + failures + "\n");
    }
    return text.toString();
  }

  /** Charts the figures that both brokers have, other than zeros and those that are ratios. */
  String toSvg() {
    Map<String, Double> ratios = new LinkedHashMap<>();
    sections.forEach(
        (section, samples) -> {
          if (samples.has(FRESHET) && samples.has(KAFKA)) {
            samples
                .figureNames()
                .forEach(name -> ratios.put(section.prefix() + name, samples.ratio(name)));
          }
        });
    ratios.keySet().removeIf(name -> name.contains("÷"));
    ratios.values().removeIf(ratio -> ratio == 0 || !Double.isFinite(ratio));
    return Chart.of(ratios);
  }

  private static String table(Samples samples) {
    List<BrokerKind> brokers = Stream.of(FRESHET, KAFKA).filter(samples::has).toList();
    boolean compared = brokers.size() == 2;

    var heading = new ArrayList<>(List.of("Figure"));
    brokers.forEach(broker -> heading.add(broker == FRESHET ? "Freshet" : "Kafka"));
    if (compared) {
      heading.add("Freshet ÷ Kafka");
    }
    if (samples.hasFloors()) {
      heading.add("Floor");
    }
    var text = new StringBuilder(row(heading));
    text.append("| --- |" + " ---: |".repeat(heading.size() - 1) + "\n");

    for (String name : samples.figureNames()) {
      List<Spread> spreads = brokers.stream().map(broker -> samples.spread(name, broker)).toList();
      var cells = new ArrayList<>(List.of(name));
      spreads.forEach(spread -> cells.add(cell(spread)));
      if (compared) {
        cells.add(format(samples.ratio(name)));
      }
      if (samples.hasFloors()) {
        cells.add(samples.floor(name).map(Report::cell).orElse(""));
      }
      text.append(row(cells));
    }
    return text.toString();
  }

  private static String cell(Spread spread) {
    String lowest = format(spread.lowest());
    String highest = format(spread.highest());
    return format(spread.median())
        + (lowest.equals(highest) ? "" : " (" + lowest + "–" + highest + ")");
  }

  private static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
