package dev.freshet.server.group.record;

/** A change to a share group. */
public non-sealed interface ShareGroupRecord extends GroupRecord {}
