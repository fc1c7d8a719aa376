/**
 * Clients other than the current Java one, driven through the programs in compat-tests/clients. Run
 * {@code compat-tests/clients/install} first, then Maven with {@code -Dtags=clients}.
 */
package dev.freshet.compat.clients;
