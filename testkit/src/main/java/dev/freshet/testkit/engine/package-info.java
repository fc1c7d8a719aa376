/**
 * Implements the testkit's interfaces on the server. In the jar, this package, the server and its
 * libraries are out of the application's sight, in a class loader of their own.
 */
@NullMarked
package dev.freshet.testkit.engine;

import org.jspecify.annotations.NullMarked;
