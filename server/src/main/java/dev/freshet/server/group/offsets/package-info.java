/** Committed offsets: commit, fetch, deletion and expiry, for groups of any protocol. */
@NullMarked
package dev.freshet.server.group.offsets;

import org.jspecify.annotations.NullMarked;
