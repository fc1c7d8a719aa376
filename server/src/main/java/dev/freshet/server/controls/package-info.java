/**
 * What a test can do to brokers that it cannot do to Kafka: inject faults, move the clock, reset,
 * wait, and look. {@link dev.freshet.server.controls.Controls} is the way in. It acts on a set of
 * brokers through their table of APIs, their clock and the packages below, and none of this is
 * loaded unless it is used.
 */
@NullMarked
package dev.freshet.server.controls;

import org.jspecify.annotations.NullMarked;
