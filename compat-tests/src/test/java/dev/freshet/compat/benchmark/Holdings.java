package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.Finished;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a broker's JVM holds on to, as {@code jcmd} tells it. */
record Holdings(long pid) {
  /** Makes direct memory known, and keeps the serial collector from leaving dead objects behind. */
  static final List<String> JVM_OPTIONS =
      List.of("-XX:NativeMemoryTracking=summary", "-XX:MarkSweepAlwaysCompactCount=1");

  private static final Pattern HEAP = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");
  private static final Pattern DIRECT = Pattern.compile("Other \\(reserved=\\d+, committed=(\\d+)");

  /** Runs a full collection, and returns the size of what survives. */
  long heapBytes() {
    return find(HEAP, jcmd("GC.class_histogram"));
  }

  /** Direct buffers, whether the JDK or Netty allocated them. */
  long directBytes() {
    return find(DIRECT, jcmd("VM.native_memory summary scale=1"));
  }

  /** The classes that take the most heap, as a table. */
  String largestClasses() {
    return String.join("\n", jcmd("GC.class_histogram").lines().limit(40).toList());
  }

  private String jcmd(String command) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    var finished =
        Finished.run(List.of(jcmd, "-J-XX:TieredStopAtLevel=1", String.valueOf(pid), command), "");
    finished.assertSuccess();
    return finished.out();
  }

  private static long find(Pattern figure, String output) {
    Matcher matcher = figure.matcher(output);
    if (!matcher.find()) {
      throw new AssertionError("jcmd printed nothing like " + figure + ":\n" + output);
    }
    return Long.parseLong(matcher.group(1));
  }
}
