package dev.freshet.server.security.acl;

import io.netty.util.NetUtil;
import java.net.InetAddress;

/**
 * Spells addresses bit by bit, so that the key of each host that covers an address, be it {@code
 * *}, a range or the address itself, is a prefix of that address's key.
 */
final class Hosts {
  private static final String NO_ADDRESS = "?";

  private Hosts() {}

  static String keyOf(InetAddress address) {
    byte[] bytes = address.getAddress();
    return spell(bytes, bytes.length * Byte.SIZE);
  }

  /** A name is never resolved, so like any other text it gets a key that no address has. */
  static String keyOf(String host) {
    if (host.equals("*")) {
      return "";
    }
    int slash = host.indexOf('/');
    byte[] bytes =
        NetUtil.createByteArrayFromIpAddressString(slash < 0 ? host : host.substring(0, slash));
    String length = slash < 0 ? null : host.substring(slash + 1);
    if (bytes == null || (length != null && !length.matches("[0-9]{1,3}"))) {
      return NO_ADDRESS + host;
    }
    int bits = length == null ? bytes.length * Byte.SIZE : Integer.parseInt(length);
    return bits > bytes.length * Byte.SIZE ? NO_ADDRESS + host : spell(bytes, bits);
  }

  static boolean canMatch(String host) {
    return !keyOf(host).startsWith(NO_ADDRESS);
  }

  private static String spell(byte[] address, int bits) {
    var key = new StringBuilder(1 + bits).append(address.length == 4 ? '4' : '6');
    for (int bit = 0; bit < bits; bit++) {
      key.append((address[bit / Byte.SIZE] & (0x80 >> (bit % Byte.SIZE))) == 0 ? '0' : '1');
    }
    return key.toString();
  }
}
