/** Decides which member of a consumer group should have which partition. Pure functions. */
@NullMarked
package dev.freshet.server.group.assignor;

import org.jspecify.annotations.NullMarked;
