package dev.freshet.server.http;

import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import java.util.function.Consumer;

/** What a route asks of its caller, on a broker that has logins or ACLs. */
public final class Need {
  /** Not even a login. Such a route must reveal nothing and change nothing. */
  static final Need NOTHING = new Need(false, request -> {});

  /** A login and no ACL. Such a route leaves out of its answer what the caller may not see. */
  public static final Need LOGIN = new Need(true, request -> {});

  private final boolean login;
  private final Consumer<Request> check;

  private Need(boolean login, Consumer<Request> check) {
    this.login = login;
    this.check = check;
  }

  public static Need onCluster(Operation operation) {
    return new Need(
        true,
        request -> request.require(operation, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME));
  }

  /** On the topic that stands in the path for {@code {topic}}. */
  public static Need onTopic(Operation operation) {
    return new Need(
        true, request -> request.require(operation, ResourceType.TOPIC, request.path("topic")));
  }

  /** On the group that stands in the path for {@code {group}}. */
  static Need onGroup(Operation operation) {
    return new Need(
        true, request -> request.require(operation, ResourceType.GROUP, request.path("group")));
  }

  public Need and(Need other) {
    return new Need(login || other.login, check.andThen(other.check));
  }

  boolean login() {
    return login;
  }

  void check(Request request) {
    check.accept(request);
  }
}
