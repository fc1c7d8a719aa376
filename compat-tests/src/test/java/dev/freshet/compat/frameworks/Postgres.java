package dev.freshet.compat.frameworks;

import static java.util.Comparator.naturalOrder;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Utils;

/** Debian's PostgreSQL on loopback, with logical decoding on and its data in a temporary folder. */
final class Postgres implements AutoCloseable {
  /** The name of the superuser, of the database, and of the account that Debian's package adds. */
  static final String NAME = "postgres";

  /** PostgreSQL refuses to run as root. */
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Path programs;
  private final Path data = Files.createTempDirectory("freshet-postgres-");
  private final Port port = Port.reserve();
  private Program server;

  Postgres() throws IOException {
    try (var versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      programs =
          versions
              .map(version -> version.resolve("bin"))
              .filter(folder -> Files.exists(folder.resolve("postgres")))
              .max(naturalOrder())
              .orElseThrow();
    }
  }

  void start() throws IOException {
    if (ROOT) {
      var accounts = data.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(data, accounts.lookupPrincipalByName(NAME));
    }
    run("initdb", "--pgdata=" + data, "--username=" + NAME, "--auth=trust", "--no-sync")
        .assertSuccess();
    server =
        new Program(
            "postgres",
            command(
                "postgres",
                "-D" + data,
                "--listen_addresses=" + BrokerProcess.HOST,
                "--port=" + port(),
                "--unix_socket_directories=",
                "--wal_level=logical",
                "--fsync=off"));
    server.await(() -> execute("SELECT 1"));
  }

  int port() {
    return port.number();
  }

  /** Runs statements in one transaction. */
  void execute(String sql) {
    String address = "postgresql://%s@%s:%s".formatted(NAME, BrokerProcess.HOST, port());
    run("psql", "--no-psqlrc", "--command=" + sql, address).assertSuccess();
  }

  @Override
  public void close() throws IOException {
    try (port;
        var running = server) {
      // SIGKILL alone would leave its shared memory behind.
      run("pg_ctl", "stop", "--pgdata=" + data, "--mode=immediate");
    } finally {
      Utils.delete(data.toFile());
    }
  }

  private Finished run(String program, String... arguments) {
    return Finished.run(command(program, arguments), "");
  }

  private List<String> command(String program, String... arguments) {
    // The other account may not be allowed into the checkout.
    var command = new ArrayList<>(List.of("env", "--chdir=" + data));
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=" + NAME, "--regid=" + NAME, "--clear-groups"));
    }
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    return command;
  }
}
