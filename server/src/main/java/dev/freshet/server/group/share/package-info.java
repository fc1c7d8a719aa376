/**
 * The protocol of share groups (KIP-932): who is a member, which partitions each one fetches from,
 * and where the share coordinator keeps state for the group. Partitions are not exclusive, so a
 * member moves to its target in one step.
 */
@NullMarked
package dev.freshet.server.group.share;

import org.jspecify.annotations.NullMarked;
