/**
 * The HTTP listener. To serve something more, add a {@link dev.freshet.server.http.Route} that says
 * what it needs; the checks of origin, login and ACLs come with the table. Nothing here is loaded
 * unless {@code freshet.http.listener} is set.
 */
@NullMarked
package dev.freshet.server.http;

import org.jspecify.annotations.NullMarked;
