/** Gives JUnit Jupiter tests a broker. It works with JUnit 5 and 6, which the test brings. */
@NullMarked
package dev.freshet.testkit.junit;

import org.jspecify.annotations.NullMarked;
