/** Transactions, through stock clients and request by request, in both of their protocols. */
package dev.freshet.compat.transactions;
