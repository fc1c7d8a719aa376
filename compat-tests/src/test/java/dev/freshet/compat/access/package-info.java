/** What a principal may do: ACLs and quotas. */
package dev.freshet.compat.access;
