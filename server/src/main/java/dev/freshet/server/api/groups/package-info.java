/**
 * The handlers of consumer groups and committed offsets. A request has taken effect once the
 * coordinator has queued it, so the connection's next one need not wait for its answer.
 */
@NullMarked
package dev.freshet.server.api.groups;

import org.jspecify.annotations.NullMarked;
