package dev.freshet.server.api;

import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * One row of the {@link ApiTable}: an API, the versions that are served, its handler, and what it
 * needs of its caller.
 *
 * <p>The numbers repeat what kafka-clients' {@code ApiKeys} knows, because loading that class
 * builds every schema and would slow the start; a test compares the two.
 *
 * @param firstFlexibleVersion from this version on, headers have tagged fields; {@link
 *     #NEVER_FLEXIBLE} if no version has them
 * @param newRequest makes an empty request; a lambda, so the class loads when it is first needed
 * @param guard makes the guard, whose answer type must be the handler's; a lambda likewise
 */
public record Api<Q extends ApiMessage>(
    String name,
    int key,
    int minVersion,
    int maxVersion,
    int firstFlexibleVersion,
    Supplier<Q> newRequest,
    Handler<Q> handler,
    Supplier<Guard<Q, ?>> guard) {
  public static final int NEVER_FLEXIBLE = Short.MAX_VALUE;

  public boolean serves(int version) {
    return version >= minVersion && version <= maxVersion;
  }

  /** The answer that refuses all of a request. A Produce with acks=0 must not be sent it. */
  public ApiMessage refuse(Q request, short version, Errors error) {
    return guard.get().refuse(request, version, error);
  }

  /** This row with another handler, which usually wraps the present one. */
  public Api<Q> withHandler(Handler<Q> other) {
    return new Api<>(
        name, key, minVersion, maxVersion, firstFlexibleVersion, newRequest, other, guard);
  }
}
