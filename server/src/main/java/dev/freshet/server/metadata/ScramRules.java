package dev.freshet.server.metadata;

import dev.freshet.server.metadata.MetadataRecord.ScramCredentialRemoved;
import dev.freshet.server.metadata.MetadataRecord.ScramCredentialSet;
import dev.freshet.server.metadata.MetadataRecord.ScramDecoyKeySet;
import dev.freshet.server.security.sasl.ScramCredential;
import dev.freshet.server.security.sasl.ScramMechanism;
import java.util.HexFormat;
import java.util.List;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.protocol.Errors;

/** Decides on changes to SCRAM credentials. */
public final class ScramRules {
  private static final int DECOY_KEY_BYTES = 32;

  private ScramRules() {}

  public static ScramMechanism set(
      Decision decision, ScramCredential credential, RandomGenerator random) throws Refusal {
    var record = new ScramCredentialSet(credential);
    if (decision.soFar().scramUsers().find(credential.user(), credential.mechanism()) == null) {
      decision.addIfItFits(record);
    } else {
      decision.add(record); // A password can always be changed, even for one with a longer salt.
    }
    ensureDecoyKey(decision, random);
    return credential.mechanism();
  }

  private static void ensureDecoyKey(Decision decision, RandomGenerator random) {
    if (decision.soFar().scramUsers().decoyKey().isEmpty()) {
      byte[] key = new byte[DECOY_KEY_BYTES];
      random.nextBytes(key);
      decision.add(new ScramDecoyKeySet(HexFormat.of().formatHex(key)));
    }
  }

  public static ScramMechanism remove(Decision decision, String user, ScramMechanism mechanism)
      throws Refusal {
    if (decision.before().scramUsers().find(user, mechanism) == null) {
      throw new Refusal(Errors.RESOURCE_NOT_FOUND, "The user has no such credential to delete.");
    }
    decision.add(new ScramCredentialRemoved(user, mechanism));
    return mechanism;
  }

  /**
   * Stores credentials if the cluster has never had one, and says whether it did. The decoy key
   * outlives every credential, so a restart brings back neither a deleted user nor an old password.
   */
  public static boolean setFirst(
      Decision decision, List<ScramCredential> credentials, RandomGenerator random) {
    if (!decision.before().scramUsers().decoyKey().isEmpty()) {
      return false;
    }
    for (ScramCredential credential : credentials) {
      ensureDecoyKey(decision, random);
      decision.add(new ScramCredentialSet(credential));
    }
    return true;
  }
}
