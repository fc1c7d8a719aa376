/**
 * Quick stand-ins for five of Kafka's console tools, with their common flags and their output. They
 * only parse and print; the requests are {@code client}'s.
 */
@NullMarked
package dev.freshet.server.cli.tools;

import org.jspecify.annotations.NullMarked;
