package dev.freshet.compat.standins;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Finished;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code bin/freshet}'s tools. A command is words with spaces between them. */
record StandIn(String bootstrap) {
  Finished run(String command) {
    return run(command, "");
  }

  Finished run(String command, String input) {
    return Finished.run(words(command), input);
  }

  /** Starts a tool that runs until it is stopped. */
  Process start(String command, Path output) throws IOException {
    return new ProcessBuilder(words(command))
        .redirectOutput(output.toFile())
        .redirectError(Path.of(output + ".err").toFile())
        .start();
  }

  private List<String> words(String command) {
    var words = new ArrayList<>(List.of("env", "FRESHET_OPTS=-XX:TieredStopAtLevel=1"));
    words.add(Checkout.launcher().toString());
    words.addAll(List.of((command + " --bootstrap-server " + bootstrap).split(" ", 0)));
    return words;
  }
}
