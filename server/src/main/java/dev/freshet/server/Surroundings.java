package dev.freshet.server;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.Links;
import dev.freshet.storage.disk.Disk;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * What a broker takes from the program that it runs in.
 *
 * @param disk in a cluster it must rest on the real file system, which Ratis uses directly
 * @param stopRequested ends a start that is waiting for other nodes, as an interrupt also does
 * @param onFatal told of a broken invariant, after which the broker must not be left running
 */
public record Surroundings(
    Disk disk,
    Clock clock,
    Links links,
    BooleanSupplier stopRequested,
    Consumer<Throwable> onFatal) {}
