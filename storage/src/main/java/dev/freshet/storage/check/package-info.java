/** Verifies the logs of a stopped broker byte for byte, and repairs them. Uses all of storage. */
@NullMarked
package dev.freshet.storage.check;

import org.jspecify.annotations.NullMarked;
