package dev.freshet.server.group;

/** The broker's streams groups, under the rules of the {@link GroupCoordinator} that holds them. */
public final class StreamsGroupCoordinator {
  final GroupCoordinator groups;

  public StreamsGroupCoordinator(GroupCoordinator groups) {
    this.groups = groups;
  }
}
