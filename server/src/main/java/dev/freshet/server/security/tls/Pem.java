package dev.freshet.server.security.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Reads PEM text, with or without its line breaks, which a properties file drops. No message quotes
 * the text.
 */
final class Pem {
  private static final String TO_PKCS8 = "Convert it with: openssl pkcs8 -topk8 -v2 aes-256-cbc";

  private Pem() {}

  /** At least one, in the order of the text. */
  static List<Certificate> certificates(String text) throws GeneralSecurityException {
    var certificates = new ArrayList<Certificate>();
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    for (byte[] block : blocks(text, "CERTIFICATE")) {
      try {
        certificates.add(factory.generateCertificate(new ByteArrayInputStream(block)));
      } catch (CertificateException e) {
        throw new CertificateException("a certificate in it is damaged", e);
      }
    }
    if (certificates.isEmpty()) {
      throw new CertificateException("it holds no PEM block named CERTIFICATE");
    }
    return certificates;
  }

  /** The one private key, which must be of its certificate's {@code algorithm}. */
  static PrivateKey privateKey(String text, @Nullable String password, String algorithm)
      throws GeneralSecurityException {
    if (text.contains("BEGIN RSA PRIVATE KEY") || text.contains("BEGIN EC PRIVATE KEY")) {
      throw new KeyException("its key is not in the PKCS #8 format. " + TO_PKCS8);
    }
    List<byte[]> plain = blocks(text, "PRIVATE KEY");
    List<byte[]> encrypted = blocks(text, "ENCRYPTED PRIVATE KEY");
    int count = plain.size() + encrypted.size();
    if (count != 1) {
      throw new KeyException("it holds " + count + " PEM blocks named PRIVATE KEY, and needs one");
    }
    PKCS8EncodedKeySpec spec =
        plain.isEmpty()
            ? decrypt(encrypted.get(0), password)
            : new PKCS8EncodedKeySpec(plain.get(0));
    try {
      return KeyFactory.getInstance(algorithm).generatePrivate(spec);
    } catch (InvalidKeySpecException e) {
      throw new KeyException("its key is damaged, or is no " + algorithm + " key", e);
    }
  }

  private static PKCS8EncodedKeySpec decrypt(byte[] block, @Nullable String password)
      throws GeneralSecurityException {
    if (password == null) {
      throw new KeyException("its key is encrypted. Set ssl.key.password");
    }
    EncryptedPrivateKeyInfo info;
    try {
      info = new EncryptedPrivateKeyInfo(block);
    } catch (IOException e) {
      throw new KeyException("Java cannot read the encryption of its key. " + TO_PKCS8, e);
    }
    // Java 17 calls the whole family PBES2, and only the parameters know the member's name.
    AlgorithmParameters parameters = info.getAlgParameters();
    String scheme = info.getAlgName().equals("PBES2") ? parameters.toString() : info.getAlgName();
    Cipher cipher = Cipher.getInstance(scheme);
    var secret = new PBEKeySpec(password.toCharArray());
    cipher.init(
        Cipher.DECRYPT_MODE,
        SecretKeyFactory.getInstance(scheme).generateSecret(secret),
        parameters);
    try {
      return info.getKeySpec(cipher);
    } catch (InvalidKeySpecException e) {
      throw new KeyException("ssl.key.password does not open its key", e);
    }
  }

  private static List<byte[]> blocks(String text, String label) throws GeneralSecurityException {
    var blocks = new ArrayList<byte[]>();
    Matcher block =
        Pattern.compile("-----BEGIN " + label + "-----([^-]*+)(-----END " + label + "-----)?")
            .matcher(text);
    while (block.find()) {
      if (block.group(2) == null) {
        throw new GeneralSecurityException("a " + label + " in it is cut short");
      }
      try {
        blocks.add(Base64.getMimeDecoder().decode(block.group(1)));
      } catch (IllegalArgumentException e) {
        throw new GeneralSecurityException("a " + label + " in it is damaged", e);
      }
    }
    return blocks;
  }
}
