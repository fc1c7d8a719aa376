/** The console, as a browser shows it. */
package dev.freshet.compat.console;
