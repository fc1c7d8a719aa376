package dev.freshet.server.security.acl;

/**
 * What one principal may do from one address. Each answer follows the ACLs of that moment. Any
 * thread may ask, and none blocks. Two are equal if they stand for the same principal and address.
 */
public interface Access {
  /** Everything: what a super user has, and everyone if there is no authorizer. */
  Access ALL = new Unrestricted();

  /** The operations that are allowed on a resource, one bit for each code. */
  int operationsOn(ResourceType type, String name);

  /** For leaving things out of an answer, where a no is not worth a line in the log. */
  default boolean may(Operation operation, ResourceType type, String name) {
    return (operationsOn(type, name) & operation.bit()) != 0;
  }

  /** As {@link #may}, for what the principal is trying to do. A no is logged. */
  boolean attempts(Operation operation, ResourceType type, String name);

  /** Whether the operation is allowed on at least one name, be there such a resource or not. */
  boolean mayOnAny(Operation operation, ResourceType type);

  /** See {@link #ALL}. */
  final class Unrestricted implements Access {
    private Unrestricted() {}

    @Override
    public int operationsOn(ResourceType type, String name) {
      return type.operations();
    }

    @Override
    public boolean attempts(Operation operation, ResourceType type, String name) {
      return true;
    }

    @Override
    public boolean mayOnAny(Operation operation, ResourceType type) {
      return true;
    }
  }
}
