package dev.freshet.server.api;

import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * One row of the {@link ApiTable}: an API, the versions that are served, and its handler.
 *
 * <p>The numbers repeat what kafka-clients' {@code ApiKeys} knows, because loading that class
 * builds every schema and would slow the start; a test compares the two.
 *
 * @param firstFlexibleVersion from this version on, headers have tagged fields; {@link
 *     #NEVER_FLEXIBLE} if no version has them
 * @param newRequest makes an empty request; a lambda, so the class loads when it is first needed
 */
public record Api<Q extends ApiMessage>(
    String name,
    int key,
    int minVersion,
    int maxVersion,
    int firstFlexibleVersion,
    Supplier<Q> newRequest,
    Handler<Q> handler) {
  public static final int NEVER_FLEXIBLE = Short.MAX_VALUE;

  public boolean serves(int version) {
    return version >= minVersion && version <= maxVersion;
  }
}
