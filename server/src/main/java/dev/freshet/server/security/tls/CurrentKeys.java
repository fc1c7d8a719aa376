package dev.freshet.server.security.tls;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;

/** Passes each call on to the keys that a listener has at that moment. */
final class CurrentKeys extends X509ExtendedKeyManager {
  private final LiveTls tls;

  CurrentKeys(LiveTls tls) {
    this.tls = tls;
  }

  private X509ExtendedKeyManager keys() {
    return tls.current().keyMaterial().keyManager();
  }

  @Override
  public String[] getClientAliases(String keyType, Principal[] issuers) {
    return keys().getClientAliases(keyType, issuers);
  }

  @Override
  public String[] getServerAliases(String keyType, Principal[] issuers) {
    return keys().getServerAliases(keyType, issuers);
  }

  @Override
  public String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
    return keys().chooseClientAlias(keyTypes, issuers, socket);
  }

  @Override
  public String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
    return keys().chooseServerAlias(keyType, issuers, socket);
  }

  @Override
  public String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
    return keys().chooseEngineClientAlias(keyTypes, issuers, engine);
  }

  @Override
  public String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
    return keys().chooseEngineServerAlias(keyType, issuers, engine);
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return keys().getCertificateChain(alias);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return keys().getPrivateKey(alias);
  }
}
