/** Version negotiation, framing, ordering, and what one connection can cost the others. */
package dev.freshet.compat.connections;
