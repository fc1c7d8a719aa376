/** The protocol of share groups. */
@NullMarked
package dev.freshet.server.group.share;

import org.jspecify.annotations.NullMarked;
