/** The handlers of transactions. They translate; the transaction and group coordinators decide. */
@NullMarked
package dev.freshet.server.api.transactions;

import org.jspecify.annotations.NullMarked;
