/**
 * The file system behind one small interface, so that tests can cut the power, and the bounded set
 * of open files. Uses nothing else of Freshet.
 */
@NullMarked
package dev.freshet.storage.disk;

import org.jspecify.annotations.NullMarked;
