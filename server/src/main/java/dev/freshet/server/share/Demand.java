package dev.freshet.server.share;

/**
 * How many records a member asks for.
 *
 * @param rangeSize from this size on, an acquired range ends with its batch
 * @param exact whether {@code maxRecords} holds even inside a batch, as in the mode record_limit
 */
public record Demand(int maxRecords, int rangeSize, boolean exact) {
  public Demand less(int records) {
    return new Demand(maxRecords - records, rangeSize, exact);
  }
}
