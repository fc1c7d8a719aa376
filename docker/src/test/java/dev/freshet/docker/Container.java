package dev.freshet.docker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** A container, driven through the {@code docker} command. Closing it removes it. */
record Container(String id) implements AutoCloseable {
  static final String IMAGE = "freshet:local";

  /** Runs the image. The options have spaces between them; each variable is NAME=VALUE. */
  static Container run(String options, String... variables) {
    List<String> words = new ArrayList<>();
    for (String variable : variables) {
      words.addAll(List.of("--env", variable));
    }
    words.add(IMAGE);
    String output =
        Shell.run("docker run --detach " + options, words.toArray(String[]::new)).succeeded();
    return new Container(output.substring(output.lastIndexOf('\n') + 1)); // After any warnings.
  }

  Container awaitHealthy() {
    Shell.eventually(
        () -> {
          if (!inspect(".State.Status").equals("running")) {
            throw new IllegalStateException("The container ended:\n" + log());
          }
          assertThat(inspect(".State.Health.Status")).as(this::log).isEqualTo("healthy");
        });
    return this;
  }

  int awaitExit() {
    Shell.eventually(() -> assertThat(inspect(".State.Status")).as(this::log).isEqualTo("exited"));
    return Integer.parseInt(inspect(".State.ExitCode"));
  }

  /** Sends SIGTERM, and returns the exit status. */
  int stop() {
    docker("stop --time " + Shell.PATIENCE.toSeconds());
    return awaitExit();
  }

  /** Runs a script inside, and returns what it printed. It must succeed. */
  String sh(String script) {
    return Shell.run("docker exec", id, "sh", "-ec", script).succeeded();
  }

  String log() {
    return docker("logs");
  }

  String docker(String command) {
    return Shell.run("docker " + command, id).succeeded();
  }

  private String inspect(String field) {
    return docker("inspect --format {{" + field + "}}");
  }

  @Override
  public void close() {
    docker("rm --force --volumes");
  }
}
