/** Tests of the testkit, through its public API and stock clients. */
package dev.freshet.testkit;
