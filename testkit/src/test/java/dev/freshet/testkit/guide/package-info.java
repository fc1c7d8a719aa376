/** The examples of docs/testing.md, and the test that keeps that page equal to them. */
package dev.freshet.testkit.guide;
