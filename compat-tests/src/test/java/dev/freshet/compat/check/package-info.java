/** What damage to stored data does to a broker, and what {@code freshet check} does about it. */
package dev.freshet.compat.check;
