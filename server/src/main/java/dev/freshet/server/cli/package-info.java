/**
 * The command line, and all that belongs to the process rather than to a broker: signals, exit
 * statuses and the console. Nothing else uses this package.
 */
@NullMarked
package dev.freshet.server.cli;

import org.jspecify.annotations.NullMarked;
