/**
 * ShareFetch and ShareAcknowledge: how the members of share groups get records, and settle them.
 */
@NullMarked
package dev.freshet.server.api.sharefetch;

import org.jspecify.annotations.NullMarked;
