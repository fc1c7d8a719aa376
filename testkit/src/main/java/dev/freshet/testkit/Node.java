package dev.freshet.testkit;

/** One broker of a {@link Freshet}. It keeps its id, port and data through stops and crashes. */
public interface Node {
  /** Its {@code node.id}. Nodes are numbered from 1. */
  int id();

  /** The port at which clients reach it. */
  int port();

  boolean isRunning();

  /**
   * Stops it as SIGTERM would: in a cluster it first hands its partitions to other nodes. Does
   * nothing if it is down.
   */
  void stop();

  /**
   * Ends it as {@code kill -9} would: it hands nothing over, writes nothing more, and recovers at
   * its next start. What it had written stays. Does nothing if it is down.
   */
  void crash();

  /**
   * Starts it again, after a {@link #stop} if it is running, and returns once it serves clients. In
   * a cluster that takes a majority of the nodes; without one, use {@link Freshet#restart}.
   */
  void restart();

  /**
   * Cuts it off from the other nodes until {@link #reconnect}. Clients still reach it, and for a
   * while it believes that it leads its partitions.
   */
  void isolate();

  /** Ends {@link #isolate}. */
  void reconnect();
}
