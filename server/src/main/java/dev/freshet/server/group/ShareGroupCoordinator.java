package dev.freshet.server.group;

/** The broker's share groups, under the rules of the {@link GroupCoordinator} that holds them. */
public final class ShareGroupCoordinator {
  final GroupCoordinator groups;

  public ShareGroupCoordinator(GroupCoordinator groups) {
    this.groups = groups;
  }
}
