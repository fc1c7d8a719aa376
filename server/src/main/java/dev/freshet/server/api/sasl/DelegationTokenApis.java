package dev.freshet.server.api.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.security.tls.TlsSettings;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.message.CreateDelegationTokenRequestData;
import org.apache.kafka.common.message.CreateDelegationTokenResponseData;
import org.apache.kafka.common.message.DescribeDelegationTokenRequestData;
import org.apache.kafka.common.message.DescribeDelegationTokenResponseData;
import org.apache.kafka.common.message.ExpireDelegationTokenRequestData;
import org.apache.kafka.common.message.ExpireDelegationTokenResponseData;
import org.apache.kafka.common.message.RenewDelegationTokenRequestData;
import org.apache.kafka.common.message.RenewDelegationTokenResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * The four APIs of delegation tokens. Freshet issues no tokens, and says so with the errors of a
 * Kafka that has no token secret. All four are flexible from version 2.
 */
final class DelegationTokenApis {
  private static final long NO_TIME = -1;

  private DelegationTokenApis() {}

  static List<Api<?>> all() {
    return List.of(
        refusing(
            "CreateDelegationToken",
            38,
            3,
            () -> new CreateDelegationTokenRequestData(),
            error ->
                new CreateDelegationTokenResponseData()
                    .setErrorCode(error.code())
                    .setIssueTimestampMs(NO_TIME)
                    .setExpiryTimestampMs(NO_TIME)
                    .setMaxTimestampMs(NO_TIME)),
        refusing(
            "RenewDelegationToken",
            39,
            2,
            () -> new RenewDelegationTokenRequestData(),
            error ->
                new RenewDelegationTokenResponseData()
                    .setErrorCode(error.code())
                    .setExpiryTimestampMs(NO_TIME)),
        refusing(
            "ExpireDelegationToken",
            40,
            2,
            () -> new ExpireDelegationTokenRequestData(),
            error ->
                new ExpireDelegationTokenResponseData()
                    .setErrorCode(error.code())
                    .setExpiryTimestampMs(NO_TIME)),
        refusing(
            "DescribeDelegationToken",
            41,
            3,
            () -> new DescribeDelegationTokenRequestData(),
            error -> new DescribeDelegationTokenResponseData().setErrorCode(error.code())));
  }

  private static <Q extends ApiMessage> Api<Q> refusing(
      String name,
      int key,
      int maxVersion,
      Supplier<Q> newRequest,
      Function<Errors, ApiMessage> answer) {
    return new Api<>(
        name,
        key,
        1,
        maxVersion,
        2,
        newRequest,
        (call, request) -> completedFuture(answer.apply(errorFor(call))),
        () -> Guard.open((request, version, error) -> answer.apply(error)));
  }

  private static Errors errorFor(Call call) {
    boolean anonymous =
        call.sasl() == null && call.peer().principal().equals(TlsSettings.ANONYMOUS);
    return anonymous
        ? Errors.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED
        : Errors.DELEGATION_TOKEN_AUTH_DISABLED;
  }
}
