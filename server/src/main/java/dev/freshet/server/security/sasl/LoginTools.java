package dev.freshet.server.security.sasl;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * What the logins of all of a broker's listeners share.
 *
 * @param random must be unpredictable
 * @param computing for signatures and password hashes
 * @param fetching for work that waits for a file or another server
 * @param failures where failed logins are logged
 */
public record LoginTools(
    Supplier<? extends ScramUsers> scramUsers,
    Clock clock,
    RandomGenerator random,
    Executor computing,
    Executor fetching,
    RareLog failures) {}
