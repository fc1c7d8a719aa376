/** Classic groups and committed offsets, request by request and with stock consumers. */
package dev.freshet.compat.groups;
