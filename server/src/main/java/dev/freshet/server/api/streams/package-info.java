/**
 * The APIs of streams groups. They translate for the group coordinator, and create the internal
 * topics that it finds missing.
 */
@NullMarked
package dev.freshet.server.api.streams;

import org.jspecify.annotations.NullMarked;
