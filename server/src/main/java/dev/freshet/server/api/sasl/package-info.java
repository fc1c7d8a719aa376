/** The APIs by which a connection logs in, and those that manage SCRAM credentials. */
@NullMarked
package dev.freshet.server.api.sasl;

import org.jspecify.annotations.NullMarked;
