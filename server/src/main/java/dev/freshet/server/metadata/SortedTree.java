package dev.freshet.server.metadata;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sorted map. A change copies only the path to its key and shares the rest, so an
 * image of many topics gets its successor in logarithmic time. It is an AVL tree.
 */
final class SortedTree<K extends Comparable<K>, V> {
  private record Node<K, V>(
      K key, V value, @Nullable Node<K, V> left, @Nullable Node<K, V> right, int height) {}

  private final @Nullable Node<K, V> root;

  SortedTree() {
    this(null);
  }

  private SortedTree(@Nullable Node<K, V> root) {
    this.root = root;
  }

  @Nullable V get(K key) {
    Node<K, V> node = root;
    while (node != null) {
      int order = key.compareTo(node.key);
      if (order == 0) {
        return node.value;
      }
      node = order < 0 ? node.left : node.right;
    }
    return null;
  }

  SortedTree<K, V> with(K key, V value) {
    return new SortedTree<>(insert(root, key, value));
  }

  SortedTree<K, V> without(K key) {
    return new SortedTree<>(remove(root, key));
  }

  /** The values in the order of their keys. */
  List<V> values() {
    return valuesFrom(null, Integer.MAX_VALUE);
  }

  /** The first values, up to a limit, whose keys are not below {@code first}. */
  List<V> valuesFrom(@Nullable K first, int limit) {
    List<V> values = new ArrayList<>();
    collect(root, first, limit, values);
    return Collections.unmodifiableList(values);
  }

  private void collect(@Nullable Node<K, V> node, @Nullable K first, int limit, List<V> into) {
    if (node == null || into.size() >= limit) {
      return;
    }
    if (first == null || first.compareTo(node.key) <= 0) {
      collect(node.left, first, limit, into);
      if (into.size() < limit) {
        into.add(node.value);
      }
    }
    collect(node.right, first, limit, into);
  }

  private Node<K, V> insert(@Nullable Node<K, V> node, K key, V value) {
    if (node == null) {
      return new Node<>(key, value, null, null, 1);
    }
    int order = key.compareTo(node.key);
    if (order == 0) {
      return new Node<>(key, value, node.left, node.right, node.height);
    }
    return order < 0
        ? balance(node, insert(node.left, key, value), node.right)
        : balance(node, node.left, insert(node.right, key, value));
  }

  private @Nullable Node<K, V> remove(@Nullable Node<K, V> node, K key) {
    if (node == null) {
      return null;
    }
    int order = key.compareTo(node.key);
    if (order != 0) {
      return order < 0
          ? balance(node, remove(node.left, key), node.right)
          : balance(node, node.left, remove(node.right, key));
    }
    Node<K, V> successor = node.right;
    if (successor == null) {
      return node.left;
    }
    while (successor.left != null) {
      successor = successor.left;
    }
    return balance(successor, node.left, remove(node.right, successor.key));
  }

  /** Joins an entry and two subtrees whose heights differ by two at most. */
  private Node<K, V> balance(
      Node<K, V> entry, @Nullable Node<K, V> left, @Nullable Node<K, V> right) {
    if (left != null && left.height > height(right) + 1) {
      Node<K, V> inner = left.right;
      return inner != null && inner.height > height(left.left)
          ? join(inner, join(left, left.left, inner.left), join(entry, inner.right, right))
          : join(left, left.left, join(entry, inner, right));
    }
    if (right != null && right.height > height(left) + 1) {
      Node<K, V> inner = right.left;
      return inner != null && inner.height > height(right.right)
          ? join(inner, join(entry, left, inner.left), join(right, inner.right, right.right))
          : join(right, join(entry, left, inner), right.right);
    }
    return join(entry, left, right);
  }

  private Node<K, V> join(Node<K, V> entry, @Nullable Node<K, V> left, @Nullable Node<K, V> right) {
    int height = 1 + Math.max(height(left), height(right));
    return new Node<>(entry.key, entry.value, left, right, height);
  }

  private int height(@Nullable Node<K, V> node) {
    return node == null ? 0 : node.height;
  }
}
