package dev.freshet.server.security.sasl;

import static java.io.StreamTokenizer.TT_EOF;
import static java.io.StreamTokenizer.TT_WORD;

import java.io.IOException;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Reads JAAS text, with the JDK's rules for quotes, escapes and comments. The JDK's own parser
 * takes no inline text and quotes what it stumbles over, which can be a password; an exception from
 * this one names only the line and what was expected.
 */
final class JaasParser {
  private static final Set<String> FLAGS =
      Set.of("required", "requisite", "sufficient", "optional");

  private final StreamTokenizer tokens;

  private JaasParser(String text) throws IOException {
    tokens = new StreamTokenizer(new StringReader(text.replace("\uFEFF", "")));
    tokens.resetSyntax();
    tokens.whitespaceChars(0, ' ');
    tokens.wordChars('!', 255);
    "{}=;/".chars().forEach(tokens::ordinaryChar);
    tokens.quoteChar('"');
    tokens.quoteChar('\'');
    tokens.slashSlashComments(true);
    tokens.slashStarComments(true);
    tokens.nextToken();
  }

  /** The value of sasl.jaas.config: exactly one module. */
  static LoginModule inline(String text) throws IOException {
    var parser = new JaasParser(text);
    LoginModule module = parser.module();
    parser.take(TT_EOF, "nothing after the one login module");
    return module;
  }

  /** A login configuration file: the modules of each section. */
  static Map<String, List<LoginModule>> file(String text) throws IOException {
    var parser = new JaasParser(text);
    var sections = new HashMap<String, List<LoginModule>>();
    while (parser.tokens.ttype != TT_EOF) {
      if (sections.containsKey(parser.tokens.sval)) {
        throw parser.expected("a section name that was not used before");
      }
      sections.put(parser.text("the name of a section"), parser.section());
    }
    return sections;
  }

  private List<LoginModule> section() throws IOException {
    take('{', "an opening brace");
    var modules = new ArrayList<LoginModule>();
    while (tokens.ttype != '}') {
      modules.add(module());
    }
    tokens.nextToken();
    take(';', "a semicolon after the closing brace");
    return modules;
  }

  private LoginModule module() throws IOException {
    String className = text("the class of a login module");
    if (tokens.ttype != TT_WORD || !FLAGS.contains(tokens.sval.toLowerCase(Locale.ROOT))) {
      throw expected("\"required\" after the class of the login module");
    }
    tokens.nextToken();
    var options = new LinkedHashMap<String, String>();
    while (tokens.ttype != ';') {
      String name = text("an option, or the semicolon that ends the login module");
      take('=', "an equals sign after the name of an option");
      options.put(name, text("the value of an option, in double quotes"));
    }
    tokens.nextToken();
    return new LoginModule(className, options);
  }

  private String text(String what) throws IOException {
    String text = tokens.sval;
    if (tokens.ttype != TT_WORD && tokens.ttype != '"' && tokens.ttype != '\'') {
      throw expected(what);
    }
    tokens.nextToken();
    return text;
  }

  private void take(int type, String what) throws IOException {
    if (tokens.ttype != type) {
      throw expected(what);
    }
    tokens.nextToken();
  }

  private IOException expected(String what) {
    return new IOException("in line " + tokens.lineno() + ", expected " + what);
  }
}
