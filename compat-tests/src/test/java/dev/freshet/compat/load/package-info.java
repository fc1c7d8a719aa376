/** What a broker holds in a given heap, and what it does when clients ask for more. */
package dev.freshet.compat.load;
