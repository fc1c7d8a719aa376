package dev.freshet.server.security.acl;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** An immutable map from patterns to values, which finds those that cover a name in one walk. */
final class PatternMap<V> {
  /**
   * For each type of resource, its literal names and then its prefixes. A wildcard is the empty
   * prefix.
   */
  private final List<Trie<V>> tries;

  PatternMap() {
    this(Collections.nCopies(2 * ResourceType.values().length, new Trie<>()));
  }

  private PatternMap(List<Trie<V>> tries) {
    this.tries = tries;
  }

  boolean isEmpty() {
    return tries.stream().allMatch(Trie::isEmpty);
  }

  @Nullable V get(Pattern pattern) {
    return tries.get(indexOf(pattern)).get(keyOf(pattern));
  }

  /** This map with a pattern's value replaced, or with null removed. */
  PatternMap<V> with(Pattern pattern, @Nullable V value) {
    List<Trie<V>> next = new ArrayList<>(tries);
    next.set(indexOf(pattern), tries.get(indexOf(pattern)).with(keyOf(pattern), value));
    return new PatternMap<>(next);
  }

  /** The bits that a function gives for the value of any pattern that covers a resource. */
  int unionOver(ResourceType type, String name, ToIntFunction<V> bits) {
    V literal = tries.get(indexOf(type, false)).get(name);
    return unionOverAllFrom(type, name, bits) | (literal == null ? 0 : bits.applyAsInt(literal));
  }

  /** Likewise, for the patterns that cover every name that starts with a prefix. */
  int unionOverAllFrom(ResourceType type, String prefix, ToIntFunction<V> bits) {
    return tries.get(indexOf(type, true)).unionOverPrefixes(prefix, bits);
  }

  boolean anyMatch(ResourceType type, Predicate<V> test) {
    return tries.get(indexOf(type, true)).anyMatch(test)
        || tries.get(indexOf(type, false)).anyMatch(test);
  }

  void forEach(Consumer<V> action) {
    tries.forEach(trie -> trie.forEach(action));
  }

  static String keyOf(Pattern pattern) {
    return pattern.isWildcard() ? "" : pattern.name();
  }

  private static int indexOf(Pattern pattern) {
    return indexOf(pattern.type(), pattern.prefixed() || pattern.isWildcard());
  }

  private static int indexOf(ResourceType type, boolean prefixed) {
    return 2 * (type.code() - ResourceType.TOPIC.code()) + (prefixed ? 1 : 0);
  }
}
