/** Time and threads, which every part of the broker is handed. Uses nothing else of Freshet. */
@NullMarked
package dev.freshet.server.runtime;

import org.jspecify.annotations.NullMarked;
