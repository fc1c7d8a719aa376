package dev.freshet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;

class ApiSurfaceTest {
  private static final Pattern QUALIFIED_NAME = Pattern.compile("([a-z]\\w*\\.)+[A-Z]\\w*");

  @Test
  void theApiShowsOnlyItsOwnTypesAndThoseOfTheJdkAndJUnit() throws Exception {
    Path home = Path.of(Freshet.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<String> arguments = new ArrayList<>(List.of("-private", "-cp", home.toString()));
    if (Files.isDirectory(home)) {
      arguments.addAll(classesIn(home, "dev/freshet/testkit/engine/"));
    } else {
      try (var jar = FileSystems.newFileSystem(home)) {
        arguments.addAll(classesIn(jar.getPath("/"), "META-INF/"));
      }
    }
    var signatures = new StringWriter();
    var out = new PrintWriter(signatures);

    int status =
        ToolProvider.findFirst("javap")
            .orElseThrow()
            .run(out, out, arguments.toArray(String[]::new));

    assertThat(status).as(signatures.toString()).isZero();
    assertThat(QUALIFIED_NAME.matcher(signatures.toString()).results().map(MatchResult::group))
        .contains("dev.freshet.testkit.Freshet", "dev.freshet.testkit.junit.FreshetExtension")
        .allMatch(
            name -> name.matches("(java|org\\.junit|dev\\.freshet\\.testkit(?!\\.engine))\\..*"));
  }

  private static List<String> classesIn(Path root, String hiddenFolder) throws Exception {
    try (var files = Files.walk(root)) {
      return files
          .map(file -> root.relativize(file).toString())
          .filter(name -> name.endsWith(".class") && !name.startsWith(hiddenFolder))
          .map(name -> name.replace(".class", ""))
          .toList();
    }
  }
}
