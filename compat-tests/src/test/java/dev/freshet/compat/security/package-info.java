/** Who gets in: TLS, SASL and the limits on connections. */
package dev.freshet.compat.security;
