/**
 * One partition's log: append, roll, sync, read and recover, with the state of its producers and
 * its leader epochs. Uses segment, batch and disk.
 */
@NullMarked
package dev.freshet.storage.log;

import org.jspecify.annotations.NullMarked;
