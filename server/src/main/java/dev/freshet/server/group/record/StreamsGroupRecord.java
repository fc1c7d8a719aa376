package dev.freshet.server.group.record;

/** A change to a streams group. */
public non-sealed interface StreamsGroupRecord extends GroupRecord {}
