package dev.freshet.server.security.acl;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An immutable map from text to values, as a radix tree. A look-up takes time by the length of its
 * key, however many keys there are, and passes every key that is a prefix of it. A change copies
 * only the path to its key.
 */
final class Trie<V> {
  /** The characters between the parent and this node; empty only at the root. */
  private final String label;

  private final @Nullable V value;

  /** In the order of their first characters, which all differ. */
  private final List<Trie<V>> children;

  Trie() {
    this("", null, List.of());
  }

  private Trie(String label, @Nullable V value, List<Trie<V>> children) {
    this.label = label;
    this.value = value;
    this.children = children;
  }

  boolean isEmpty() {
    return value == null && children.isEmpty();
  }

  @Nullable V get(String key) {
    Trie<V> node = this;
    for (int at = 0; node != null && at < key.length(); ) {
      node = node.next(key, at);
      at += node == null ? 0 : node.label.length();
    }
    return node == null ? null : node.value;
  }

  /** The bits that a function gives for the value of any prefix of a key, the key included. */
  int unionOverPrefixes(String key, ToIntFunction<V> bits) {
    int union = 0;
    int at = 0;
    for (Trie<V> node = this; node != null; node = node.next(key, at)) {
      at += node.label.length();
      union |= node.value == null ? 0 : bits.applyAsInt(node.value);
    }
    return union;
  }

  /** Tests values in the order of their keys, until one passes. */
  boolean anyMatch(Predicate<V> test) {
    Deque<Trie<V>> pending = new ArrayDeque<>(List.of(this));
    while (!pending.isEmpty()) {
      Trie<V> node = pending.pop();
      if (node.value != null && test.test(node.value)) {
        return true;
      }
      for (int i = node.children.size() - 1; i >= 0; i--) {
        pending.push(node.children.get(i));
      }
    }
    return false;
  }

  void forEach(Consumer<V> action) {
    anyMatch(
        each -> {
          action.accept(each);
          return false;
        });
  }

  /** This map with a key's value replaced, or with null removed. */
  Trie<V> with(String key, @Nullable V newValue) {
    Deque<Trie<V>> path = new ArrayDeque<>();
    Trie<V> node = this;
    for (int at = 0; at < key.length(); at += node.label.length()) {
      path.push(node);
      int index = node.indexOf(key.charAt(at));
      node =
          index < 0
              ? new Trie<>(key.substring(at), null, List.of())
              : node.children.get(index).cutToFit(key, at);
    }
    Trie<V> changed = new Trie<>(node.label, newValue, node.children);
    while (!path.isEmpty()) {
      changed = path.pop().withChild(changed);
    }
    return changed;
  }

  private @Nullable Trie<V> next(String key, int at) {
    int index = at < key.length() ? indexOf(key.charAt(at)) : -1;
    return index >= 0 && key.startsWith(children.get(index).label, at) ? children.get(index) : null;
  }

  /** Where the child with a first character is, or the complement of where it would be. */
  private int indexOf(char first) {
    int low = 0;
    int high = children.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      char found = children.get(middle).label.charAt(0);
      if (found == first) {
        return middle;
      } else if (found < first) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return ~low;
  }

  /** This node, split in two if the key leaves or ends within its label. */
  private Trie<V> cutToFit(String key, int at) {
    int shared = 0;
    while (shared < label.length()
        && at + shared < key.length()
        && label.charAt(shared) == key.charAt(at + shared)) {
      shared++;
    }
    return shared == label.length()
        ? this
        : new Trie<>(
            label.substring(0, shared),
            null,
            List.of(new Trie<>(label.substring(shared), value, children)));
  }

  /** A child without a value is dropped if it leads nowhere, and merged if it does not branch. */
  private Trie<V> withChild(Trie<V> child) {
    List<Trie<V>> next = new ArrayList<>(children);
    int index = indexOf(child.label.charAt(0));
    if (index >= 0) {
      next.remove(index);
    }
    int place = index >= 0 ? index : ~index;
    if (child.value == null && child.children.size() == 1) {
      Trie<V> only = child.children.get(0);
      next.add(place, new Trie<>(child.label + only.label, only.value, only.children));
    } else if (!child.isEmpty()) {
      next.add(place, child);
    }
    return new Trie<>(label, value, List.copyOf(next));
  }
}
