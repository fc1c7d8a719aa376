/**
 * The handlers that create, grow, move and delete topics, and elect their leaders. The controller
 * decides for them.
 */
@NullMarked
package dev.freshet.server.api.topics;

import org.jspecify.annotations.NullMarked;
