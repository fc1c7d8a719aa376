package logging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.freshet.testkit.Freshet;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class LoggingTest {
  /** A project's slf4j-simple prints INFO to stderr. The testkit's own logger prints from WARN. */
  @Test
  void theBrokerLogsThroughTheApplicationsSlf4jOrElseOnlyWarnings() {
    var printed = new ByteArrayOutputStream();
    PrintStream stderr = System.err;
    System.setErr(new PrintStream(printed));
    try {
      Freshet.builder().property("my.setting", "1").start().close();
    } finally {
      System.setErr(stderr);
    }

    String log = printed.toString();
    boolean hasSlf4j = System.getProperty("libraries", "").contains("slf4j");
    assertTrue(log.contains("my.setting"), log);
    assertEquals(hasSlf4j, log.contains("Freshet is ready"), log);
  }
}
