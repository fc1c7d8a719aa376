/** The handlers that show clients the cluster and its topics, and give producers their ids. */
@NullMarked
package dev.freshet.server.api.cluster;

import org.jspecify.annotations.NullMarked;
