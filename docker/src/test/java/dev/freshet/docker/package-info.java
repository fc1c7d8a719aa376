/**
 * Tests of the image {@code freshet:local}, on a real engine. They are tagged {@code engine}, which
 * {@code mvn verify} leaves out; {@code docker/test} builds the image and runs them, one at a time.
 */
package dev.freshet.docker;
