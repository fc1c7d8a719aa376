package dev.freshet.server.metadata;

import static dev.freshet.server.metadata.RecordCodec.begin;
import static dev.freshet.server.metadata.RecordCodec.readString;
import static dev.freshet.server.metadata.RecordCodec.writeString;
import static java.util.Objects.requireNonNull;

import dev.freshet.server.metadata.MetadataRecord.AccessRecord;
import dev.freshet.server.metadata.MetadataRecord.AclAdded;
import dev.freshet.server.metadata.MetadataRecord.AclRemoved;
import dev.freshet.server.metadata.MetadataRecord.QuotasSet;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.Pattern;
import dev.freshet.server.security.acl.ResourceType;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of {@link RecordCodec} for ACLs and quotas. Enums are stored by their codes on the wire.
 */
final class AccessRecordCodec {
  static final int ACL_ADDED = 16;
  static final int ACL_REMOVED = 17;
  static final int QUOTAS_SET = 18;

  private AccessRecordCodec() {}

  static void write(DataOutputStream out, AccessRecord record) throws IOException {
    if (record instanceof AclAdded added) {
      writeAcl(begin(out, ACL_ADDED), added.acl());
    } else if (record instanceof AclRemoved removed) {
      writeAcl(begin(out, ACL_REMOVED), removed.acl());
    } else {
      QuotasSet set = (QuotasSet) record;
      writeOptional(begin(out, QUOTAS_SET), set.entity().user());
      writeOptional(out, set.entity().clientId());
      out.writeInt(set.quotas().size());
      for (var quota : new TreeMap<>(set.quotas()).entrySet()) {
        writeString(out, quota.getKey());
        out.writeDouble(quota.getValue());
      }
    }
  }

  static MetadataRecord read(int type, ByteBuffer in) {
    if (type != QUOTAS_SET) {
      return type == ACL_ADDED ? new AclAdded(readAcl(in)) : new AclRemoved(readAcl(in));
    }
    var entity = new QuotaEntity(readOptional(in), readOptional(in));
    Map<String, Double> quotas = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      quotas.put(readString(in), in.getDouble());
    }
    return new QuotasSet(entity, Map.copyOf(quotas));
  }

  private static void writeAcl(DataOutputStream out, Acl acl) throws IOException {
    out.writeByte(acl.pattern().type().code());
    writeString(out, acl.pattern().name());
    out.writeBoolean(acl.pattern().prefixed());
    writeString(out, acl.principal());
    writeString(out, acl.host());
    out.writeByte(acl.operation().code());
    out.writeBoolean(acl.allows());
  }

  private static Acl readAcl(ByteBuffer in) {
    var pattern =
        new Pattern(requireNonNull(ResourceType.of(in.get())), readString(in), in.get() != 0);
    return new Acl(
        pattern,
        readString(in),
        readString(in),
        requireNonNull(Operation.of(in.get())),
        in.get() != 0);
  }

  private static void writeOptional(DataOutputStream out, @Nullable String text)
      throws IOException {
    out.writeBoolean(text != null);
    if (text != null) {
      writeString(out, text);
    }
  }

  private static @Nullable String readOptional(ByteBuffer in) {
    return in.get() != 0 ? readString(in) : null;
  }
}
