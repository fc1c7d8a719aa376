/** The APIs of share groups and of their stored state, but for those that deliver records. */
@NullMarked
package dev.freshet.server.api.sharegroups;

import org.jspecify.annotations.NullMarked;
