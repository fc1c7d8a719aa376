package dev.freshet.server.metadata;

import dev.freshet.server.metadata.MetadataRecord.AccessRecord;
import dev.freshet.server.metadata.MetadataRecord.AclAdded;
import dev.freshet.server.metadata.MetadataRecord.AclRemoved;
import dev.freshet.server.metadata.MetadataRecord.QuotasSet;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Acls;
import java.util.List;
import java.util.Map;

/** The ACLs and client quotas of a {@link MetadataImage}. It never changes. */
public final class AccessImage {
  static final AccessImage NONE = new AccessImage(Acls.NONE, new SortedTree<>());

  private final Acls acls;
  private final SortedTree<QuotaEntity, QuotasSet> quotas;
  private final boolean hasQuotas;

  private AccessImage(Acls acls, SortedTree<QuotaEntity, QuotasSet> quotas) {
    this.acls = acls;
    this.quotas = quotas;
    hasQuotas = !quotas.valuesFrom(null, 1).isEmpty();
  }

  public Acls acls() {
    return acls;
  }

  public boolean hasQuotas() {
    return hasQuotas;
  }

  /** What has been set on an entity itself, by Kafka's key. */
  public Map<String, Double> quotasOf(QuotaEntity entity) {
    QuotasSet set = quotas.get(entity);
    return set == null ? Map.of() : set.quotas();
  }

  /** Lists every entity that has a quota. */
  public List<QuotasSet> quotas() {
    return quotas.values();
  }

  AccessImage with(AccessRecord record) {
    if (record instanceof AclAdded added) {
      return new AccessImage(acls.with(added.acl()), quotas);
    }
    if (record instanceof AclRemoved removed) {
      return new AccessImage(acls.without(removed.acl()), quotas);
    }
    QuotasSet set = (QuotasSet) record;
    return new AccessImage(
        acls,
        set.quotas().isEmpty() ? quotas.without(set.entity()) : quotas.with(set.entity(), set));
  }

  /** What a record would add to the {@link Footprint}. */
  long growthBytes(AccessRecord record) {
    if (record instanceof AclAdded added) {
      return acls.contains(added.acl()) ? 0 : Footprint.ofAcl(added.acl());
    }
    if (record instanceof AclRemoved removed) {
      return acls.contains(removed.acl()) ? -Footprint.ofAcl(removed.acl()) : 0;
    }
    QuotasSet set = (QuotasSet) record;
    return Footprint.ofQuotas(set.entity(), set.quotas())
        - Footprint.ofQuotas(set.entity(), quotasOf(set.entity()));
  }

  void addSnapshotTo(List<MetadataRecord> records) {
    for (Acl acl : acls.all()) {
      records.add(new AclAdded(acl));
    }
    records.addAll(quotas.values());
  }
}
