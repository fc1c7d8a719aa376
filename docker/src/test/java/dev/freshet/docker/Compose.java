package dev.freshet.docker;

/** The services of a compose file. Closing them removes their networks and volumes too. */
record Compose(String program, String file) implements AutoCloseable {
  static Compose of(String file) {
    boolean isPlugin = Shell.run("docker compose version").status() == 0;
    return new Compose(isPlugin ? "docker compose" : "docker-compose", file);
  }

  void up() {
    run("up --detach");
  }

  Container service(String name) {
    String labels =
        "--filter label=com.docker.compose.project=freshet-test"
            + " --filter label=com.docker.compose.service=";
    return new Container(Shell.run("docker ps --all --quiet " + labels + name).succeeded());
  }

  void run(String command) {
    Shell.run(program + " --project-name freshet-test --file " + file + " " + command).succeeded();
  }

  @Override
  public void close() {
    run("down --volumes --timeout 0");
  }
}
