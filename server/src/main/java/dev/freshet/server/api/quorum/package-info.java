/**
 * The APIs about controllers and their votes. Any broker takes them, and asks the quorum's leader.
 */
@NullMarked
package dev.freshet.server.api.quorum;

import org.jspecify.annotations.NullMarked;
