package dev.freshet.server.api.sharefetch;

import dev.freshet.server.share.Acknowledgement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Acknowledgements as both APIs carry them: one type for all offsets, or one for each. */
record WireBatch(long firstOffset, long lastOffset, List<Byte> types) {
  private static final List<Acknowledgement.Type> BY_CODE = List.of(Acknowledgement.Type.values());

  /** What is wrong with the batches of one partition; null if nothing is. */
  static @Nullable String faultIn(List<WireBatch> batches, boolean announcesRenewal) {
    long previousOffset = -1;
    for (WireBatch batch : batches) {
      if (batch.firstOffset <= previousOffset || batch.lastOffset < batch.firstOffset) {
        return "The offsets of acknowledgements must rise from zero on, and must not overlap.";
      }
      previousOffset = batch.lastOffset;
      if (batch.types.size() != 1 && batch.types.size() - 1 != previousOffset - batch.firstOffset) {
        return "A batch of acknowledgements needs one type, or one for each offset.";
      }
      for (byte code : batch.types) {
        if (code < 0 || code >= BY_CODE.size()) {
          return "No type of acknowledgement has the code " + code + ".";
        }
        if (BY_CODE.get(code) == Acknowledgement.Type.RENEW && !announcesRenewal) {
          return "A request that renews locks must set IsRenewAck.";
        }
      }
    }
    return null;
  }

  /** Of batches without a fault. */
  static List<Acknowledgement> read(List<WireBatch> batches) {
    List<Acknowledgement> all = new ArrayList<>();
    for (WireBatch batch : batches) {
      int from = 0;
      for (int next = 1; next <= batch.types.size(); next++) {
        byte code = batch.types.get(from);
        boolean last = next == batch.types.size();
        if (last || batch.types.get(next) != code) {
          long lastOffset = last ? batch.lastOffset : batch.firstOffset + next - 1;
          all.add(new Acknowledgement(batch.firstOffset + from, lastOffset, BY_CODE.get(code)));
          from = next;
        }
      }
    }
    return all;
  }
}
