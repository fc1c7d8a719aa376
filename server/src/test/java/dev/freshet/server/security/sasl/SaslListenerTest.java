package dev.freshet.server.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.RareLog;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.helpers.NOPLogger;

/** What needs a clock that moves, or many starts. The wire is covered in compat-tests. */
class SaslListenerTest {
  private static final InetSocketAddress CLIENT = InetSocketAddress.createUnresolved("client", 1);
  private static final String PLAIN_USERS = "listener.name.sasl_plaintext.plain.sasl.jaas.config";

  private final ManualClock clock = new ManualClock();
  private final Map<String, String> settings = new HashMap<>();
  private final ScramCredential scram =
      FirstUsers.parse("SCRAM-SHA-512=[name=a=b,password=scram,iterations=5000]", new Random(1))
          .get(0);
  private final ECKey key = new ECKeyGenerator(Curve.P_256).generate();
  private final LoginTools tools;
  private Path jwks;
  private int fetches;

  SaslListenerTest() throws Exception {
    var users =
        new ScramUsers() {
          @Override
          public ScramCredential find(String user, ScramMechanism mechanism) {
            return user.equals(scram.user()) ? first(mechanism) : null;
          }

          @Override
          public ScramCredential first(ScramMechanism mechanism) {
            return mechanism == scram.mechanism() ? scram : null;
          }

          @Override
          public String decoyKey() {
            return "key";
          }
        };
    tools =
        new LoginTools(
            () -> users,
            clock,
            new Random(2),
            Runnable::run,
            fetch -> {
              fetches++;
              fetch.run();
            },
            new RareLog(NOPLogger.NOP_LOGGER, clock));
  }

  @BeforeEach
  void configure(@TempDir Path folder) throws Exception {
    jwks = Files.writeString(folder.resolve("jwks"), new JWKSet(key).toString());
    settings.put("listeners", "SASL_PLAINTEXT://127.0.0.1:0");
    settings.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER");
    settings.put(PLAIN_USERS, "PlainLoginModule required user_ann=plain user_nil=\"\";");
    settings.put("sasl.oauthbearer.jwks.endpoint.url", jwks.toUri().toString());
    settings.put("sasl.oauthbearer.expected.issuer", "issuer");
    settings.put("sasl.oauthbearer.expected.audience", "freshet");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sasl.enabled.mechanisms             | PLAIN,GSSAPI          | no Kerberos
          sasl.enabled.mechanisms             | plain                 | choose among PLAIN
          sasl.server.callback.handler.class  | com.example.Ldap      | no plug-ins
          sasl.server.callback.handler.class  | my.PlainServerCallbackHandler | no plug-ins
          sasl.oauthbearer.jwks.endpoint.url  | ''                    | no unsigned tokens
          sasl.oauthbearer.jwks.endpoint.url  | jwks.json             | https, http or file
          sasl.oauthbearer.jwks.endpoint.url  | file:/none            | no such file
          sasl.oauthbearer.expected.issuer    | ''                    | expected.issuer
          sasl.oauthbearer.expected.audience  | ''                    | expected.audience
          delegation.token.secret.key         | hunter2               | no delegation tokens
          USERS | PlainLoginModule required password=hunter2;         | has no users
          USERS | PlainLoginModule required user_a=hunter2            | semicolon
          USERS | Krb5LoginModule required user_a=hunter2;            | no Kerberos
          USERS | com.example.Module required user_a=hunter2;         | no plug-ins
          """)
  void aListenerThatCannotKeepItsPromiseDoesNotStart(String name, String value, String message) {
    settings.put(name.replace("USERS", PLAIN_USERS), value);

    assertThatThrownBy(this::listener)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "admin:hunter2",
        "SCRAM-SHA-1=[name=a,password=hunter2]",
        "SCRAM-SHA-256=[password=hunter2]",
        "SCRAM-SHA-256=[name=a,password=x,hunter2]",
        "SCRAM-SHA-256=[name=a,password=x,iterations=hunter2]",
        "SCRAM-SHA-256=[name=a,password=hunter2,iterations=1]",
        "SCRAM-SHA-256=[name=a,saltedpassword=hunter2]"
      })
  void malformedFirstUsersAreRefusedUnquoted(String text) {
    assertThatThrownBy(() -> FirstUsers.parse(text, new Random(1)))
        .isInstanceOf(ConfigException.class)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aPasswordIsNotHashedOnceNobodyWaitsForTheOutcome() throws Exception {
    var queued = new ArrayList<Runnable>();
    var lookups = new AtomicInteger();
    var busy =
        new LoginTools(
            () -> {
              lookups.incrementAndGet();
              return tools.scramUsers().get();
            },
            clock,
            tools.random(),
            queued::add,
            tools.fetching(),
            tools.failures());
    var credentials = new Credentials(List.of(listener()), busy, 0);

    credentials.checkPassword("a=b", "scram", CLIENT).cancel(false);
    queued.remove(0).run();
    assertThat(lookups).hasValue(0);

    var awaited = credentials.checkPassword("a=b", "scram", CLIENT);
    queued.remove(0).run();
    assertThat(awaited.join()).contains("User:a=b");
    assertThat(lookups).hasPositiveValue();
  }

  @Test
  void httpAcceptsWhatAnyMechanismWouldAndDelaysTheRest() throws Exception {
    var credentials = new Credentials(List.of(listener()), tools, 100);

    assertThat(credentials.checkPassword("ann", "plain", CLIENT).join()).contains("User:ann");
    assertThat(credentials.checkPassword("a=b", "scram", CLIENT).join()).contains("User:a=b");
    assertThat(credentials.checkToken(token(key), CLIENT).join()).contains("User:sam");
    var failures =
        List.of(
            credentials.checkPassword("ann", "scram", CLIENT),
            credentials.checkPassword("a=b", "plain", CLIENT),
            credentials.checkPassword("nil", "", CLIENT),
            credentials.checkPassword("nobody", "x", CLIENT),
            credentials.checkToken("x", CLIENT));
    clock.advance(99);
    assertThat(failures).noneMatch(CompletableFuture::isDone);
    clock.advance(1);
    assertThat(failures).allMatch(failure -> Optional.empty().equals(failure.getNow(null)));
  }

  @Test
  void tokensThatWaitForAFetchTakeBoundedMemoryAndKeepNobodyOut() throws Exception {
    TokenVerifier verifier = listener().tokens;
    String forged = "eyJhbGciOiJSUzI1NiJ9.e30." + "A".repeat(TokenVerifier.ROOM_BYTES / 2);

    var waiting = verifier.verify(forged);
    assertThat(waiting).isNotDone();
    assertThat(verifier.verify(forged).getNow(null)).isInstanceOf(Login.Refused.class);
    assertThat(verifier.verify(token(key)).getNow(null)).isInstanceOf(Login.Accepted.class);

    clock.advance(1000);
    assertThat(waiting).isDone();
    assertThat(verifier.verify(forged)).isNotDone();
  }

  @Test
  void forgedTokensCauseOneFetchASecondAndAnOutageKeepsTheKeys() throws Exception {
    var credentials = new Credentials(List.of(listener()), tools, 0);
    String forged = token(new ECKeyGenerator(Curve.P_256).generate());
    Files.delete(jwks);

    for (int i = 0; i < 20; i++) {
      var outcome = credentials.checkToken(forged, CLIENT);
      clock.advance(100);
      assertThat(outcome.getNow(Optional.empty())).isEmpty();
    }

    assertThat(fetches).isEqualTo(3);
    assertThat(credentials.checkToken(token(key), CLIENT).join()).contains("User:sam");
  }

  @Test
  void aKeyThatIsNoLongerPublishedStopsCounting() throws Exception {
    var credentials = new Credentials(List.of(listener()), tools, 0);
    Files.writeString(jwks, new JWKSet().toString());
    clock.advance(1000);

    var outcome = credentials.checkToken(token(key), CLIENT);

    clock.advance(1000);
    assertThat(outcome).isCompletedWithValue(Optional.empty());
  }

  @Test
  void freshetsScramClientDemandsTheBrokersProof() throws Exception {
    String jaas = "ScramLoginModule required username=\"a=b\" password=scram;";
    var config = ListenerConfig.ofClient(Map.of("sasl.jaas.config", jaas));
    var client = new SaslClient(config, "SCRAM-SHA-512").begin();
    SaslSession session = listener().newSession(CLIENT, Runnable::run);
    session.handshake("SCRAM-SHA-512", (short) 1).join();

    String proof = say(session, client.answer(say(session, client.open())));

    assertThat(session.principal()).isEqualTo("User:a=b");
    assertThat(client.answer(proof)).isNull();
    assertThatThrownBy(() -> client.answer("v=AAAA")).hasMessageContaining("cannot prove");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PLAIN", "SCRAM-SHA-512", "OAUTHBEARER"})
  void damagedTokensNeverLogInOrThrow(String mechanism) throws Exception {
    SaslListener listener = listener();
    var random = new Random(3);
    var samples =
        List.of(
            "\0ann\0x", "n,a=b,n=a=3Db,r=x,y=z", "c=biws,r=x,p=AAAA", "n,,\1auth=Bearer a.b.c\1\1");
    for (int round = 0; round < 200; round++) {
      SaslSession session = listener.newSession(CLIENT, Runnable::run);
      session.handshake(mechanism, (short) 1).join();
      while (!session.hasFailed()) {
        var token = new StringBuilder(samples.get(random.nextInt(samples.size())));
        int at = random.nextInt(token.length());
        token.insert(
            at,
            token
                .substring(at, Math.min(at + 3, token.length()))
                .repeat(random.nextInt(2) * 20_000));
        var answer = session.authenticate(token.toString().getBytes(UTF_8));
        clock.advance(100);
        assertThat(answer).isCompleted();
        assertThat(session.principal()).isNull();
      }
    }
  }

  private static String say(SaslSession session, String token) {
    return new String(session.authenticate(token.getBytes(UTF_8)).join().authBytes(), UTF_8);
  }

  private SaslListener listener() throws ConfigException {
    return new SaslListener(BrokerConfig.parse(settings).ofListener("SASL_PLAINTEXT"), tools);
  }

  private String token(ECKey signer) throws Exception {
    long expiry = clock.wallMs() / 1000 + 600;
    var claims =
        Map.<String, Object>of("sub", "sam", "iss", "issuer", "aud", "freshet", "exp", expiry);
    var token = new SignedJWT(new JWSHeader(JWSAlgorithm.ES256), JWTClaimsSet.parse(claims));
    token.sign(new ECDSASigner(signer));
    return token.serialize();
  }
}
