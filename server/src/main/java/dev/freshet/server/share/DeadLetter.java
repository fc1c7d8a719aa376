package dev.freshet.server.share;

/**
 * A record that a group has given up on.
 *
 * @param rejected whether a member rejected it; otherwise it reached the delivery limit
 */
public record DeadLetter(long offset, int deliveryCount, boolean rejected) {}
