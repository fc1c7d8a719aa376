/** Client quotas: the handlers that set and list them, and the throttling of Produce and Fetch. */
@NullMarked
package dev.freshet.server.api.quotas;

import org.jspecify.annotations.NullMarked;
