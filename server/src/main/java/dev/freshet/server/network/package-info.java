/**
 * Netty: listeners, TLS, framing, the order of requests and answers, and back-pressure. Reference
 * counts stay inside this package. Uses api and security.
 */
@NullMarked
package dev.freshet.server.network;

import org.jspecify.annotations.NullMarked;
