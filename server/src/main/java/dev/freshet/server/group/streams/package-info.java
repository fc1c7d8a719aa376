/** The protocol of streams groups. */
@NullMarked
package dev.freshet.server.group.streams;

import org.jspecify.annotations.NullMarked;
