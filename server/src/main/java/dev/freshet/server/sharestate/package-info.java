/**
 * The share coordinator: a state machine over each partition of {@code __share_group_state}, which
 * stores how far each share group has got in each partition. {@link
 * dev.freshet.server.sharestate.ShareStates} is the way to it from any broker.
 */
@NullMarked
package dev.freshet.server.sharestate;

import org.jspecify.annotations.NullMarked;
