package dev.freshet.server.metadata;

import static dev.freshet.server.metadata.RecordCodec.readString;
import static dev.freshet.server.metadata.RecordCodec.writeString;

import dev.freshet.server.metadata.MetadataRecord.ScramCredentialRemoved;
import dev.freshet.server.metadata.MetadataRecord.ScramCredentialSet;
import dev.freshet.server.metadata.MetadataRecord.ScramDecoyKeySet;
import dev.freshet.server.metadata.MetadataRecord.ScramRecord;
import dev.freshet.server.security.sasl.ScramCredential;
import dev.freshet.server.security.sasl.ScramMechanism;
import dev.freshet.server.security.sasl.ScramUsers;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The SCRAM credentials of an image, and the bytes of the records that change them. Immutable. */
public final class ScramTable implements ScramUsers {
  static final ScramTable EMPTY = new ScramTable(new SortedTree<>(), "");

  static final int CREDENTIAL_SET = 64;
  static final int CREDENTIAL_REMOVED = 65;
  static final int DECOY_KEY_SET = 66;

  /** By mechanism, then by user. */
  private final SortedTree<String, ScramCredential> credentials;

  private final String decoyKey;

  private ScramTable(SortedTree<String, ScramCredential> credentials, String decoyKey) {
    this.credentials = credentials;
    this.decoyKey = decoyKey;
  }

  @Override
  public @Nullable ScramCredential find(String user, ScramMechanism mechanism) {
    return credentials.get(keyOf(user, mechanism));
  }

  @Override
  public @Nullable ScramCredential first(ScramMechanism mechanism) {
    List<ScramCredential> next = credentials.valuesFrom(keyOf("", mechanism), 1);
    return next.isEmpty() || next.get(0).mechanism() != mechanism ? null : next.get(0);
  }

  @Override
  public String decoyKey() {
    return decoyKey;
  }

  public List<ScramCredential> all() {
    return credentials.values();
  }

  ScramTable with(ScramRecord record) {
    if (record instanceof ScramCredentialSet set) {
      String key = keyOf(set.credential().user(), set.credential().mechanism());
      return new ScramTable(credentials.with(key, set.credential()), decoyKey);
    }
    if (record instanceof ScramCredentialRemoved removed) {
      return new ScramTable(
          credentials.without(keyOf(removed.user(), removed.mechanism())), decoyKey);
    }
    return new ScramTable(credentials, ((ScramDecoyKeySet) record).key());
  }

  /** What a record would add to the {@link Footprint}. */
  long growthBytes(ScramRecord record) {
    if (record instanceof ScramCredentialSet set) {
      ScramCredential next = set.credential();
      return Footprint.ofCredential(next)
          - Footprint.ofCredential(find(next.user(), next.mechanism()));
    }
    return record instanceof ScramCredentialRemoved removed
        ? -Footprint.ofCredential(find(removed.user(), removed.mechanism()))
        : 0;
  }

  List<MetadataRecord> snapshot() {
    List<MetadataRecord> records = new ArrayList<>();
    if (!decoyKey.isEmpty()) {
      records.add(new ScramDecoyKeySet(decoyKey));
    }
    for (ScramCredential credential : all()) {
      records.add(new ScramCredentialSet(credential));
    }
    return records;
  }

  static void write(DataOutputStream out, ScramRecord record) throws IOException {
    if (record instanceof ScramCredentialSet set) {
      ScramCredential credential = set.credential();
      writeString(RecordCodec.begin(out, CREDENTIAL_SET), credential.user());
      out.writeByte(credential.mechanism().id());
      out.writeInt(credential.iterations());
      writeString(out, credential.salt());
      writeString(out, credential.storedKey());
      writeString(out, credential.serverKey());
    } else if (record instanceof ScramCredentialRemoved removed) {
      writeString(RecordCodec.begin(out, CREDENTIAL_REMOVED), removed.user());
      out.writeByte(removed.mechanism().id());
    } else {
      writeString(RecordCodec.begin(out, DECOY_KEY_SET), ((ScramDecoyKeySet) record).key());
    }
  }

  static ScramRecord read(int type, ByteBuffer in) throws IOException {
    if (type == DECOY_KEY_SET) {
      return new ScramDecoyKeySet(readString(in));
    }
    String user = readString(in);
    ScramMechanism mechanism = ScramMechanism.withId(in.get());
    if (mechanism == null) {
      throw new IOException("a newer Freshet wrote a credential of an unknown mechanism");
    }
    return type == CREDENTIAL_REMOVED
        ? new ScramCredentialRemoved(user, mechanism)
        : new ScramCredentialSet(
            new ScramCredential(
                user, mechanism, in.getInt(), readString(in), readString(in), readString(in)));
  }

  private static String keyOf(String user, ScramMechanism mechanism) {
    return mechanism.id() + ":" + user;
  }
}
