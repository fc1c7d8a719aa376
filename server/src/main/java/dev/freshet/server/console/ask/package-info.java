/**
 * What the console asks of each broker, and how the question gets there. A broker answers for what
 * it leads and coordinates, with no regard to ACLs: the node that asked applies its caller's.
 */
@NullMarked
package dev.freshet.server.console.ask;

import org.jspecify.annotations.NullMarked;
