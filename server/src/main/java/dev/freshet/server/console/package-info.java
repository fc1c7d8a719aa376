/**
 * The read-only console: its pages, which are this package's resources, and the JSON routes behind
 * them. Samples are taken for everybody and cut down to each caller's ACLs on the way out. Nothing
 * here is loaded before the first HTTP client comes.
 */
@NullMarked
package dev.freshet.server.console;

import org.jspecify.annotations.NullMarked;
