package dev.freshet.compat.benchmark;

import java.util.Locale;
import java.util.Map;

/** An SVG with a bar for each figure: how many times better or worse than Kafka Freshet did. */
final class Chart {
  private static final int WIDTH = 900;
  private static final int ROW_HEIGHT = 18;
  private static final int LABELS_END = 450;

  /** Where a bar starts. The scale is logarithmic, and has room from a fifth to 200 times. */
  private static final int EVEN = 570;

  private static final int TENFOLD = 120;
  private static final String BETTER = "#1a7f64";
  private static final String WORSE = "#c2410c";

  private Chart() {}

  /** Takes Freshet's median divided by Kafka's, by the name of the figure. */
  static String of(Map<String, Double> ratios) {
    int height = (ratios.size() + 2) * ROW_HEIGHT;
    var svg = new StringBuilder();
    svg.append(
        format(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif'"
                + " font-size='11'>",
            WIDTH, height));
    svg.append("<title>How many times better than Apache Kafka Freshet did</title>\n");
    svg.append("<rect width='100%' height='100%' fill='white'/>\n");
    for (int power = 0; power <= 2; power++) {
      int x = EVEN + power * TENFOLD;
      svg.append(format("<path d='M%d %dV%d' stroke='#ccc'/>", x, ROW_HEIGHT, height));
      String mark = power == 0 ? "Kafka" : Report.format(Math.pow(10, power)) + "× better";
      svg.append(text(x, 0, "middle", mark));
    }
    int row = 1;
    for (var ratio : ratios.entrySet()) {
      String name = ratio.getKey();
      boolean isRate = name.endsWith("/s)") || name.endsWith("/sync)");
      svg.append(bar(row++, name, isRate ? ratio.getValue() : 1 / ratio.getValue()));
    }
    return svg.append("</svg>\n").toString();
  }

  private static String bar(int row, String name, double timesBetter) {
    int end = EVEN + (int) (TENFOLD * Math.log10(Math.max(0.2, Math.min(200, timesBetter))));
    boolean better = timesBetter >= 1;
    return text(LABELS_END, row, "end", name.replace("`", ""))
        + format(
            "<rect x='%d' y='%d' width='%d' height='12' fill='%s'/>",
            Math.min(EVEN, end),
            row * ROW_HEIGHT + 3,
            Math.abs(end - EVEN),
            better ? BETTER : WORSE)
        + text(
            Math.max(EVEN, end) + 4,
            row,
            "start",
            better ? Report.format(timesBetter) + "×" : Report.format(1 / timesBetter) + "× worse");
  }

  private static String text(int x, int row, String anchor, String words) {
    return format(
        "<text x='%d' y='%d' text-anchor='%s'>%s</text>",
        x, row * ROW_HEIGHT + 13, anchor, words.replace("&", "&amp;").replace("<", "&lt;"));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The tests do not have that annotation.
  private static String format(String line, Object... values) {
    return String.format(Locale.ROOT, line, values) + "\n";
  }
}
