package common;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.File;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LibrariesTest {
  private static final String USED_BY_THE_BROKER =
      "(kafka|netty-common|slf4j|lz4|snappy|zstd|re2j|ratis|nimbus|freshet-s).*";

  @Test
  void theTestkitAddsNoLibraryAndChangesNoVersion() {
    String found =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> new File(entry).getName().replace(".jar", ""))
            .filter(name -> name.matches(USED_BY_THE_BROKER))
            .sorted()
            .collect(Collectors.joining(" "));

    assertEquals(System.getProperty("libraries", ""), found);
  }

  @Test
  void theBrokersClassesAreOutOfSight() {
    for (String name : new String[] {"dev.freshet.server.Broker", "com.google.re2j.Pattern"}) {
      assertThrows(ClassNotFoundException.class, () -> Class.forName(name));
    }
  }
}
