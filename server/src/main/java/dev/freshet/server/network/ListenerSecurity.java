package dev.freshet.server.network;

import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.security.sasl.SaslListener;
import dev.freshet.server.security.tls.LiveTls;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What the connections of a listener with TLS, SASL or both go through.
 *
 * @param timeoutMs for the handshake and the login together
 * @param computing for the costly steps of a TLS handshake
 * @param failures where failed handshakes are logged
 */
public record ListenerSecurity(
    @Nullable LiveTls tls,
    @Nullable SaslListener sasl,
    long timeoutMs,
    Executor computing,
    RareLog failures) {}
