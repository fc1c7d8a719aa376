/** The broker as a whole. {@link dev.freshet.server.Broker} alone knows all its parts. */
@NullMarked
package dev.freshet.server;

import org.jspecify.annotations.NullMarked;
