package dev.freshet.server.cli.tools;

import dev.freshet.server.advice.Report;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Prints an inspection for people. */
final class InspectReport {
  private static final int MAX_ROWS = 32;

  private final PrintStream out;

  InspectReport(PrintStream out) {
    this.out = out;
  }

  void print(Report report) {
    report.topics().forEach(this::print);
    report.pairs().forEach(this::print);
    for (Report.Finding finding : report.findings()) {
      line("%s: %s", finding.kind(), finding.message());
      line("  %s", finding.advice());
      out.println();
    }
    int findings = report.findings().size();
    line(
        "%s in %,d records (%,d bytes) read.",
        findings == 0 ? "No finding" : findings == 1 ? "1 finding" : findings + " findings",
        report.recordsRead(),
        report.bytesRead());
  }

  private void print(Report.Topic topic) {
    line(
        "Topic %s: read %,d of %s%,d records; %,d distinct keys, %s null keys",
        topic.name(),
        topic.recordsRead(),
        topic.readWhole() ? "" : "about ",
        topic.records(),
        topic.distinctKeys(),
        percent(topic.nullKeyShare()));
    line("Partitioner: %s", topic.partitioner());
    for (Report.Writer writer : topic.writers()) {
      line(
          "  %s of the keys fit %s over %d partitions (%s)",
          percent(writer.share()), writer.partitioner(), writer.partitionCount(), writer.clients());
    }
    out.println();
    var partitions = new Columns("PARTITION,RECORDS,SHARE,READ,KEYS,NOTE");
    topic.partitions().stream()
        .sorted(Comparator.comparingLong(Report.Partition::records).reversed())
        .limit(MAX_ROWS)
        .sorted(Comparator.comparingInt(Report.Partition::partition))
        .forEach(
            row ->
                partitions.add(
                    row.partition(),
                    row.records(),
                    percent(row.share()),
                    row.recordsRead(),
                    row.distinctKeys(),
                    row.hot() ? "hot" : null));
    partitions.print(out);
    if (topic.partitions().size() > MAX_ROWS) {
      line("These are the largest of %,d partitions; --json lists all.", topic.partitions().size());
    }
    out.println();
    print("TOP-KEY", topic.topKeys());
    print("SPLIT-KEY", topic.splitKeyExamples());
  }

  private void print(String title, List<Report.KeyUse> keys) {
    if (!keys.isEmpty()) {
      var table = new Columns(title + ",SHARE,PARTITIONS");
      keys.forEach(use -> table.add(quoted(use.key()), percent(use.share()), use.partitions()));
      table.print(out);
      out.println();
    }
  }

  private void print(Report.Pair pair) {
    Boolean verdict = pair.coPartitioned();
    line(
        "Topics %s and %s: %s; %,d keys seen in both, %,d in different partitions",
        pair.left(),
        pair.right(),
        verdict == null
            ? "too few keys to compare"
            : verdict ? "co-partitioned" : "not co-partitioned",
        pair.sharedKeys(),
        pair.misplacedKeys());
    out.println();
    if (!pair.examples().isEmpty()) {
      var table = new Columns("KEY," + pair.left() + "," + pair.right());
      for (Report.Mismatch key : pair.examples()) {
        table.add(
            quoted(key.key()), key.left(), (key.seenInBoth() ? "" : "would be ") + key.right());
      }
      table.print(out);
      out.println();
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void line(String format, Object... values) {
    out.println(Terminal.oneLine(String.format(Locale.ROOT, format, values)));
  }

  private static String quoted(String key) {
    return '"' + key + '"';
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }
}
