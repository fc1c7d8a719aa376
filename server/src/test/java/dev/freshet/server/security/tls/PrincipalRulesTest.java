package dev.freshet.server.security.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrincipalRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DEFAULT                                  | CN=Ann,O=shop  | CN=Ann,O=shop
          ''                                       | CN=Ann         | CN=Ann
          RULE:^CN=(.*?),O=(.*?)$/$1@$2/           | CN=Ann,O=shop  | Ann@shop
          RULE:CN=(.*?)/$1/U                       | CN=Ann         | ANN
          RULE:CN=(\\w{1,3}),.*/$1/L , DEFAULT     | CN=Ann,O=shop  | ann
          RULE:CN=(\\w{1,3}),.*/$1/L , DEFAULT     | CN=Anna,O=shop | CN=Anna,O=shop
          RULE:CN=a\\/(.*)/b\\/$1/,RULE:.*/other/  | CN=a/x         | b/x
          RULE:CN=a\\/(.*)/b\\/$1/,RULE:.*/other/  | CN=x           | other
          RULE:CN=(.*)/$1$2$/                      | CN=$1          | $1$2$
          RULE:CN=Ann/ann/                         | CN=Ann,O=evil  |
          """)
  void theFirstRuleThatMatchesAllOfTheSubjectNamesTheUser(
      String rules, String subject, String user) {
    assertThat(new PrincipalRules(rules).userOf(subject)).isEqualTo(user);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "default",
        "RULE:a/b",
        "RULE:a/b/X",
        "RULE:(/b/",
        "DEFAULT DEFAULT",
        "RULE:a/${b}/"
      })
  void aMalformedRuleIsRefused(String rules) {
    assertThatIllegalArgumentException().isThrownBy(() -> new PrincipalRules(rules).userOf("x"));
  }
}
