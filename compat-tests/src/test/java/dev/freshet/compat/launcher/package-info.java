/** Tests of {@code bin/freshet} as a user meets it: its output, its exit status and its files. */
package dev.freshet.compat.launcher;
