package dev.freshet.server.http;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request that has found its route. Whatever is wrong with it is thrown as an {@link
 * HttpException}.
 */
public final class Request {
  private final Arrival arrival;
  private final Map<String, String> pathValues;
  private final Map<String, List<String>> query;
  private final Access access;

  Request(
      Arrival arrival,
      Map<String, String> pathValues,
      Map<String, List<String>> query,
      Access access) {
    this.arrival = arrival;
    this.pathValues = pathValues;
    this.query = query;
    this.access = access;
  }

  /** What stands in the path for one of the route's names in braces. */
  public String path(String name) {
    return requireNonNull(pathValues.get(name), name);
  }

  /** Every value of a query parameter. */
  public List<String> all(String name) {
    return query.getOrDefault(name, List.of());
  }

  public @Nullable String text(String name) {
    List<String> values = all(name);
    if (values.size() > 1) {
      throw HttpException.badRequest("Give " + name + " only once.");
    }
    return values.isEmpty() ? null : values.get(0);
  }

  /** A query parameter that is one of some words; if absent, the first. */
  public String choice(String name, String... words) {
    String given = text(name);
    if (given != null && !List.of(words).contains(given)) {
      throw HttpException.badRequest(
          "For "
              + name
              + ", use "
              + String.join(" or ", words)
              + ", not "
              + HttpException.quoted(given)
              + ".");
    }
    return given == null ? words[0] : given;
  }

  /** A query parameter from 0 to a maximum. */
  public long number(String name, long max, long ifAbsent) {
    String given = text(name);
    if (given == null) {
      return ifAbsent;
    }
    if (!given.matches("[0-9]{1,19}")
        || Long.compareUnsigned(Long.parseUnsignedLong(given), max) > 0) {
      throw HttpException.badRequest(
          "For "
              + name
              + ", use a whole number from 0 to "
              + max
              + ", not "
              + HttpException.quoted(given)
              + ".");
    }
    return Long.parseLong(given);
  }

  /** The body, which must be a JSON object with no other fields than these. */
  public JsonFields body(String... fields) {
    return JsonFields.parse(arrival.body(), List.of(fields));
  }

  /** What the caller may do, for leaving things out of an answer. */
  public Access access() {
    return access;
  }

  /** Refuses the request unless the ACLs allow an operation. */
  public void require(Operation operation, ResourceType type, String name) {
    if (!access.attempts(operation, type, name)) {
      throw new HttpException(
          HttpResponseStatus.FORBIDDEN,
          "This needs an ACL that allows %s on the %s %s."
              .formatted(
                  operation, type.name().toLowerCase(Locale.ROOT), HttpException.quoted(name)));
    }
  }

  /** Whether the client is still there. Work that takes long should end once it is not. */
  public boolean isWanted() {
    return arrival.connected().getAsBoolean();
  }
}
