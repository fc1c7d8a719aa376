package dev.freshet.compat.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.FreshetOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Needs the tarball of {@code mvn package}. */
@FreshetOnly
class TarballTest {
  @RegisterExtension final Terminal terminal = new Terminal();

  private Path install;

  /** Read-only, in a path with spaces, behind a relative link to a link. */
  @BeforeEach
  void install() throws IOException {
    String name = terminal.freshet("--version").succeeds().strip().replace("Freshet ", "freshet-");
    Path tarball = Checkout.root().resolve("server/target/" + name + ".tar.gz");
    Path programs = Files.createDirectory(terminal.folder().resolve("my programs"));
    terminal.run("tar", "-xzf", tarball.toString(), "-C", programs.toString()).succeeds();
    terminal.run("chmod", "-R", "a-w", programs.toString()).succeeds();
    install = programs.resolve(name);

    Path links = Files.createDirectory(terminal.folder().resolve("my links"));
    Files.createSymbolicLink(links.resolve("absolute"), install.resolve("bin/freshet"));
    Files.createSymbolicLink(links.resolve("freshet"), Path.of("absolute"));
    terminal.useLauncher("env", "my links/freshet");
  }

  @Test
  void holdsTheManualAndANoticeForEachLibrary() throws IOException {
    assertThat(install.resolve("README.md")).isNotEmptyFile();
    assertThat(install.resolve("CHANGELOG.md")).isNotEmptyFile();
    assertThat(install.resolve("docs/operations.md")).isNotEmptyFile();
    String notices = Files.readString(install.resolve("THIRD-PARTY.md"));
    assertThat(install.resolve("lib").toFile().list((in, jar) -> !jar.startsWith("freshet-")))
        .isNotEmpty()
        .allSatisfy(
            jar ->
                assertThat(notices)
                    .containsPattern("`" + jar.substring(0, jar.indexOf('-')) + "[-`]"));
  }

  @Test
  void runsWhereItWasUnpacked() throws IOException {
    terminal.export("FRESHET_CLASS_ARCHIVE", "off");

    terminal.start().awaitAnswer(terminal.port()).stop();

    assertThat(terminal.dataFolder().resolve("meta.properties")).exists();
    assertThat(terminal.folder().resolve("cache")).doesNotExist();
  }

  @Test
  void makesAClassDataArchiveForTheNextStart() throws IOException {
    // Java 17 archives no class from a jar whose path has a space.
    Path programs = Files.move(install.getParent(), terminal.folder().resolve("programs"));
    install = programs.resolve(install.getFileName());
    terminal.useLauncher(install.resolve("bin/freshet").toString());
    Path cache = terminal.folder().resolve("cache/freshet");
    terminal.start().awaitAnswer(terminal.port()).stop();
    await()
        .atMost(Run.PATIENCE)
        .dontCatchUncaughtExceptions()
        .untilAsserted(
            () -> assertThat(cache.toFile().list()).singleElement().asString().endsWith(".jsa"));

    terminal.export("FRESHET_OPTS", "-Xlog:class+load:file=classes.log");
    terminal.start().awaitAnswer(terminal.port()).stop();
    assertThat(Files.readAllLines(terminal.folder().resolve("classes.log")))
        .anyMatch(line -> line.endsWith("dev.freshet.server.Broker source: shared objects file"));
    assertThat(terminal.run("find", install.toString(), "-newer", "my links").succeeds()).isEmpty();

    Path archive = cache.toFile().listFiles()[0].toPath();
    Files.delete(archive);
    Files.writeString(archive, "not an archive");
    Run version = terminal.freshet("--version");
    assertThat(version.succeeds()).hasLineCount(1);
    assertThat(version.err()).isEmpty();
  }
}
