/**
 * SASL for both ends of a connection: PLAIN, SCRAM and OAUTHBEARER, and the JAAS text that
 * configures them. It knows tokens, and neither sockets nor requests. Uses tls, config and runtime.
 */
@NullMarked
package dev.freshet.server.security.sasl;

import org.jspecify.annotations.NullMarked;
