/**
 * The table of Kafka APIs and what a handler is given. The subpackages hold one handler per API; a
 * handler translates between wire messages and the packages below, which decide.
 */
@NullMarked
package dev.freshet.server.api;

import org.jspecify.annotations.NullMarked;
