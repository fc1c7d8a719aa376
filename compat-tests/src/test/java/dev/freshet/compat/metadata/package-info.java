/** What clients learn of the cluster, and how they create, grow and delete topics. */
package dev.freshet.compat.metadata;
