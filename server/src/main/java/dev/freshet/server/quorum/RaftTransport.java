package dev.freshet.server.quorum;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;

/** Plugs {@link RaftSender} into Ratis, which makes an instance of this class by its name. */
public final class RaftTransport implements RpcType {
  private static final String SENDER = "freshet.sender";

  static Parameters using(RaftSender sender) {
    var parameters = new Parameters();
    parameters.put(SENDER, sender, RaftSender.class);
    return parameters;
  }

  @Override
  public String name() {
    return RaftTransport.class.getName();
  }

  @Override
  public RpcFactory newFactory(Parameters parameters) {
    return new ServerFactory() {
      @Override
      public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return parameters.getNonNull(SENDER, RaftSender.class);
      }

      @Override
      public RpcType getRpcType() {
        return RaftTransport.this;
      }
    };
  }
}
