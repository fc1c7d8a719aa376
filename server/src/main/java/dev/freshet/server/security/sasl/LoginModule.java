package dev.freshet.server.security.sasl;

import dev.freshet.server.config.PlugIns;
import java.util.Map;

/** One entry of JAAS text. Freshet reads its options, and never loads its class. */
record LoginModule(String className, Map<String, String> options) {
  boolean serves(String mechanism) {
    String simpleName = className.substring(className.lastIndexOf('.') + 1);
    return (PlugIns.isKafkas(className) || className.equals(simpleName))
        && simpleName.equals(
            switch (mechanism) {
              case PlainLogin.MECHANISM -> "PlainLoginModule";
              case BearerLogin.MECHANISM -> "OAuthBearerLoginModule";
              default -> "ScramLoginModule";
            });
  }

  boolean isKerberos() {
    return className.endsWith("Krb5LoginModule");
  }

  /** The options are secrets. */
  @Override
  public String toString() {
    return className;
  }
}
