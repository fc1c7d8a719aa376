/**
 * Who may do what: ACLs, an index over them, and the authorizer that consults it. Nothing here
 * knows a request or where ACLs are stored.
 */
@NullMarked
package dev.freshet.server.security.acl;

import org.jspecify.annotations.NullMarked;
