/** Dead-letter topics (KIP-1191): a note of each record that a share group has given up on. */
@NullMarked
package dev.freshet.server.share.deadletter;

import org.jspecify.annotations.NullMarked;
