package dev.freshet.compat.access;

import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** An operation on some resources, from which a test makes ACLs. */
record Right(AclOperation operation, ResourcePattern pattern) {
  static Right topic(AclOperation operation, String name) {
    return literal(operation, ResourceType.TOPIC, name);
  }

  static Right topicsFrom(AclOperation operation, String prefix) {
    return new Right(
        operation, new ResourcePattern(ResourceType.TOPIC, prefix, PatternType.PREFIXED));
  }

  static Right group(AclOperation operation, String name) {
    return literal(operation, ResourceType.GROUP, name);
  }

  static Right transaction(AclOperation operation, String name) {
    return literal(operation, ResourceType.TRANSACTIONAL_ID, name);
  }

  static Right cluster(AclOperation operation) {
    return literal(operation, ResourceType.CLUSTER, "kafka-cluster");
  }

  private static Right literal(AclOperation operation, ResourceType type, String name) {
    return new Right(operation, new ResourcePattern(type, name, PatternType.LITERAL));
  }

  AclBinding allowedTo(String user) {
    return allowedTo(user, "*");
  }

  AclBinding allowedTo(String user, String host) {
    return new AclBinding(
        pattern, new AccessControlEntry("User:" + user, host, operation, AclPermissionType.ALLOW));
  }

  AclBinding deniedTo(String user) {
    return new AclBinding(
        pattern, new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.DENY));
  }

  /** The error of a request that lacks it. */
  Errors refusal() {
    return switch (pattern.resourceType()) {
      case TOPIC -> Errors.TOPIC_AUTHORIZATION_FAILED;
      case GROUP -> Errors.GROUP_AUTHORIZATION_FAILED;
      case TRANSACTIONAL_ID -> Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
      default -> Errors.CLUSTER_AUTHORIZATION_FAILED;
    };
  }
}
