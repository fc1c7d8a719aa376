/**
 * Partition advice: samples the keys of topics, and judges how they are spread. It reads through a
 * {@link dev.freshet.server.advice.KeySource}, so it runs in a tool and in a broker alike.
 */
@NullMarked
package dev.freshet.server.advice;

import org.jspecify.annotations.NullMarked;
