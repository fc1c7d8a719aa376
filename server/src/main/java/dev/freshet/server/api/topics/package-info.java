/** The handlers that create, grow, describe and delete topics. The controller decides for them. */
@NullMarked
package dev.freshet.server.api.topics;

import org.jspecify.annotations.NullMarked;
