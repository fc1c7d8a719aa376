package dev.freshet.server.runtime;

/** Which nodes of a cluster can reach which. Tests cut links to isolate a node. */
@FunctionalInterface
public interface Links {
  Links ALL = (fromNode, toNode) -> true;

  boolean carries(int fromNode, int toNode);
}
