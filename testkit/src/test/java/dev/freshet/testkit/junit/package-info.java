/** Tests of the extension, which run small test classes in a JUnit of their own. */
package dev.freshet.testkit.junit;
