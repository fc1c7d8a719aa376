/** Settings and their defaults, and the APIs that describe, change and list configs. */
package dev.freshet.compat.configs;
