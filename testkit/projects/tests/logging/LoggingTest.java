package logging;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.freshet.testkit.Freshet;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class LoggingTest {
  /** The project's slf4j-simple prints INFO to stderr, which the testkit's own logger would not. */
  @Test
  void theBrokerLogsThroughTheApplicationsSlf4j() {
    var printed = new ByteArrayOutputStream();
    PrintStream stderr = System.err;
    System.setErr(new PrintStream(printed));
    try {
      Freshet.start().close();
    } finally {
      System.setErr(stderr);
    }

    assertTrue(printed.toString().contains("Freshet is ready"), printed.toString());
  }
}
