package dev.freshet.server.security.acl;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of ACLs, indexed by principal, host and pattern. Asking it, or making its
 * successor, takes time by the length of those, not by the number of ACLs.
 */
public final class Acls {
  public static final Acls NONE = new Acls(new Trie<>(), null);

  private static final String EVERYONE = "User:*";

  /** The sets of allowed and of denied operations travel together in one int. */
  private static final int DENIED_SHIFT = 16;

  /** The ACLs of one principal, host and pattern, and what they allow and deny together. */
  private record Entry(List<Acl> acls, int verdict) {
    static @Nullable Entry of(List<Acl> acls) {
      int verdict = 0;
      for (Acl acl : acls) {
        verdict |=
            acl.allows() ? acl.operation().allows() : acl.operation().denies() << DENIED_SHIFT;
      }
      return acls.isEmpty() ? null : new Entry(acls, verdict);
    }
  }

  /** By principal, then by {@linkplain Hosts key of the host}. */
  private final Trie<Trie<PatternMap<Entry>>> entries;

  /** How many ACLs each pattern has, whoever they are for. Null if there never was one. */
  private final @Nullable PatternMap<Integer> counts;

  private Acls(Trie<Trie<PatternMap<Entry>>> entries, @Nullable PatternMap<Integer> counts) {
    this.entries = entries;
    this.counts = counts;
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  public boolean contains(Acl acl) {
    return likes(acl).contains(acl);
  }

  public Acls with(Acl acl) {
    return contains(acl)
        ? this
        : replace(acl, Stream.concat(likes(acl).stream(), Stream.of(acl)).toList(), 1);
  }

  public Acls without(Acl acl) {
    return contains(acl)
        ? replace(acl, likes(acl).stream().filter(each -> !each.equals(acl)).toList(), -1)
        : this;
  }

  /** Lists them all, by principal. */
  public List<Acl> all() {
    List<Acl> all = new ArrayList<>();
    entries.forEach(
        hosts -> hosts.forEach(patterns -> patterns.forEach(entry -> all.addAll(entry.acls()))));
    return all;
  }

  /** Whether any ACL, for whichever principal, covers a resource. */
  boolean cover(ResourceType type, String name) {
    return counts != null && counts.unionOver(type, name, count -> 1) != 0;
  }

  /** Whether some ACL covers all resources of a type. */
  boolean coverAll(ResourceType type) {
    return counts != null && counts.unionOverAllFrom(type, "", count -> 1) != 0;
  }

  /** The ACLs that apply to a principal at an address. */
  Grants grantsOf(String principal, InetAddress address) {
    String hostKey = Hosts.keyOf(address);
    List<PatternMap<Entry>> found = new ArrayList<>(2);
    for (String holder : List.of(principal, EVERYONE)) {
      Trie<PatternMap<Entry>> hosts = entries.get(holder);
      if (hosts != null) {
        hosts.unionOverPrefixes(hostKey, patterns -> found.add(patterns) ? 1 : 0);
      }
    }
    return new Grants(this, found);
  }

  /** See {@link #grantsOf}. */
  static final class Grants {
    final Acls source;
    private final List<PatternMap<Entry>> maps;

    private Grants(Acls source, List<PatternMap<Entry>> maps) {
      this.source = source;
      this.maps = maps;
    }

    /** The operations on a resource that some ACL allows and none denies. */
    int allowedOn(ResourceType type, String name) {
      int verdict = 0;
      for (PatternMap<Entry> map : maps) {
        verdict |= map.unionOver(type, name, Entry::verdict);
      }
      return allowedBy(verdict);
    }

    /** Whether an operation is allowed on some name. It stops at the first ACL that says so. */
    boolean allowOnAny(Operation operation, ResourceType type) {
      Predicate<Entry> stands =
          entry ->
              (entry.verdict() & operation.bit()) != 0
                  && (allowedWithin(entry.acls().get(0).pattern()) & operation.bit()) != 0;
      return maps.stream().anyMatch(map -> map.anyMatch(type, stands));
    }

    private int allowedWithin(Pattern pattern) {
      if (!pattern.prefixed() && !pattern.isWildcard()) {
        return allowedOn(pattern.type(), pattern.name());
      }
      int verdict = 0;
      for (PatternMap<Entry> map : maps) {
        verdict |= map.unionOverAllFrom(pattern.type(), PatternMap.keyOf(pattern), Entry::verdict);
      }
      return allowedBy(verdict);
    }

    private static int allowedBy(int verdict) {
      return verdict & ~(verdict >>> DENIED_SHIFT) & ((1 << DENIED_SHIFT) - 1);
    }
  }

  /** The stored ACLs with the same principal, host and pattern. */
  private List<Acl> likes(Acl acl) {
    Entry entry = patternsOf(acl).get(acl.pattern());
    return entry == null ? List.of() : entry.acls();
  }

  private Trie<PatternMap<Entry>> hostsOf(Acl acl) {
    return Objects.requireNonNullElseGet(entries.get(acl.principal()), Trie::new);
  }

  private PatternMap<Entry> patternsOf(Acl acl) {
    return Objects.requireNonNullElseGet(
        hostsOf(acl).get(Hosts.keyOf(acl.host())), PatternMap::new);
  }

  private Acls replace(Acl acl, List<Acl> likes, int change) {
    PatternMap<Entry> patterns = patternsOf(acl).with(acl.pattern(), Entry.of(likes));
    Trie<PatternMap<Entry>> hosts =
        hostsOf(acl).with(Hosts.keyOf(acl.host()), patterns.isEmpty() ? null : patterns);
    PatternMap<Integer> before = counts == null ? new PatternMap<>() : counts;
    int count = Objects.requireNonNullElse(before.get(acl.pattern()), 0) + change;
    return new Acls(
        entries.with(acl.principal(), hosts.isEmpty() ? null : hosts),
        before.with(acl.pattern(), count == 0 ? null : count));
  }
}
