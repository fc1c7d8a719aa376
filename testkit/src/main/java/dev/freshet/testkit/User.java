package dev.freshet.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A user of a {@linkplain Freshet.Builder#secure secured} broker, who may do only what is granted
 * here. Immutable: each grant returns a new user.
 *
 * <p>A name that ends in {@code *} stands for all that begin with the rest of it.
 */
public final class User {
  private static final Pattern NAME = Pattern.compile("[\\w.@-]+");

  /**
   * An ACL that allows a user something, in the words of {@code kafka-acls}.
   *
   * @param operation such as {@code READ}, {@code DESCRIBE_CONFIGS} or {@code ALL}
   * @param resourceType {@code TOPIC}, {@code GROUP}, {@code TRANSACTIONAL_ID} or {@code CLUSTER}
   * @param resourceName for the cluster, {@code kafka-cluster}
   */
  public record Grant(String operation, String resourceType, String resourceName) {}

  private final String name;
  private final List<Grant> grants;

  private User(String name, List<Grant> grants) {
    this.name = name;
    this.grants = List.copyOf(grants);
  }

  /** A user who can log in, and nothing else yet. */
  public static User named(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "A user's name takes ASCII letters, digits and signs of ._@-, unlike \"" + name + "\".");
    }
    return new User(name, List.of());
  }

  /** Lets the user consume a topic. To do so in a group takes {@link #joins} too. */
  public User reads(String topic) {
    return may("READ", "TOPIC", topic);
  }

  /** Lets the user produce to a topic. */
  public User writes(String topic) {
    return may("WRITE", "TOPIC", topic);
  }

  /** Lets the user join a group and commit its offsets. */
  public User joins(String group) {
    return may("READ", "GROUP", group);
  }

  /** Adds any other {@link Grant}, such as {@code may("WRITE", "TRANSACTIONAL_ID", "shop-*")}. */
  public User may(String operation, String resourceType, String resourceName) {
    var more = new ArrayList<>(grants);
    more.add(new Grant(operation, resourceType, resourceName));
    return new User(name, more);
  }

  /** The name; the principal is {@code User:} followed by it. */
  public String name() {
    return name;
  }

  public List<Grant> grants() {
    return grants;
  }

  @Override
  public String toString() {
    return name;
  }
}
