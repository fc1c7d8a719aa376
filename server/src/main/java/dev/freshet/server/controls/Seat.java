package dev.freshet.server.controls;

/** One running broker's place among the controls. */
record Seat(Host host, Presence presence) {}
