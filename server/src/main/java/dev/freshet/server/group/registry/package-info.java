/** The groups of one coordinator partition, seen the same way whatever their protocol. */
@NullMarked
package dev.freshet.server.group.registry;

import org.jspecify.annotations.NullMarked;
