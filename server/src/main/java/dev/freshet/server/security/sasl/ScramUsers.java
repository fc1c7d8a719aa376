package dev.freshet.server.security.sasl;

import org.jspecify.annotations.Nullable;

/** The SCRAM credentials of a cluster at one moment. */
public interface ScramUsers {
  @Nullable ScramCredential find(String user, ScramMechanism mechanism);

  /** The same credential on every broker, whoever's it is; null if the mechanism has none. */
  @Nullable ScramCredential first(ScramMechanism mechanism);

  /**
   * A secret of the cluster, from which the salts of users who do not exist are made. Empty until
   * the first credential is stored.
   */
  String decoyKey();
}
