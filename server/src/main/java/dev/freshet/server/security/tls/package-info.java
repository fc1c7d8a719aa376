/**
 * TLS with the JDK's engine: key and trust stores, their replacement while the broker runs, and the
 * user that a certificate stands for. Uses config and runtime, and not Netty.
 */
@NullMarked
package dev.freshet.server.security.tls;

import org.jspecify.annotations.NullMarked;
