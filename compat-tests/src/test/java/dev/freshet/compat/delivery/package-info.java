/** How share groups get their records and settle them. */
package dev.freshet.compat.delivery;
