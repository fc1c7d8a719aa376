/** Several broker processes that form one cluster. */
package dev.freshet.compat.cluster;
