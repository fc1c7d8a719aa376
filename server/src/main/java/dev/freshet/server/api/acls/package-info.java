/** The handlers that create, list and delete ACLs. */
@NullMarked
package dev.freshet.server.api.acls;

import org.jspecify.annotations.NullMarked;
