package dev.freshet.docker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A folder for /etc/kafka/secrets, with a key and its certificate for localhost. */
record Secrets(Path folder) {
  static final String PASSWORD = "store-secret";

  static Secrets in(Path folder) throws IOException {
    var secrets = new Secrets(folder);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    secrets.keytool("-genkeypair -keyalg EC -dname CN=localhost -ext san=dns:localhost");
    secrets.keytool("-exportcert -rfc -file " + secrets.certificate());
    secrets.write("password", PASSWORD + "\n");
    return secrets;
  }

  Path store() {
    return folder.resolve("broker.p12");
  }

  Path certificate() {
    return folder.resolve("broker.pem");
  }

  void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  private void keytool(String command) {
    Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
    Shell.run(keytool + " " + command, "-keystore", store().toString(), "-storepass", PASSWORD)
        .succeeded();
  }
}
