package dev.freshet.testkit.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PageTest {
  private static final Pattern EXAMPLE = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);

  /** Each is compiled and run: the first two here, the others by projects/run. */
  private static final List<String> SOURCES =
      List.of(
          "src/test/java/dev/freshet/testkit/guide/ExamplesTest.java",
          "src/test/java/dev/freshet/testkit/guide/OrdersTest.java",
          "projects/spring-boot/src/test/java/shop/FreshetConfiguration.java",
          "projects/spring-boot/src/test/java/shop/BillingTest.java");

  @Test
  void everyExampleIsPartOfATestThatRuns() throws IOException {
    var tests = new StringBuilder();
    for (String source : SOURCES) {
      tests.append(withoutSpace(Files.readString(Path.of(source))));
    }
    String page = Files.readString(Path.of("../docs/testing.md"));

    assertThat(EXAMPLE.matcher(page).results().map(example -> example.group(1)))
        .isNotEmpty()
        .allMatch(example -> tests.indexOf(withoutSpace(example)) >= 0, "is in " + SOURCES);
  }

  private static String withoutSpace(String code) {
    return code.replaceAll("\\s", "");
  }
}
