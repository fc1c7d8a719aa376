package dev.freshet.server.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON object in a request's body. A field that is null counts as absent. */
public final class JsonFields {
  private final Map<?, ?> fields;

  private JsonFields(Map<?, ?> fields) {
    this.fields = fields;
  }

  /** A field that is not known is refused: ignored, a misspelt one would change the meaning. */
  static JsonFields parse(byte[] body, List<String> known) {
    String expected = "a JSON object with the fields " + String.join(", ", known);
    try (JsonParser parser = JSON.std.getStreamingFactory().createParser(body)) {
      Object value = parser.nextToken() == null ? null : JSON.std.anyFrom(parser);
      if (!(value instanceof Map<?, ?> fields) || parser.nextToken() != null) {
        throw HttpException.badRequest("The body must be " + expected + ".");
      }
      for (Object name : fields.keySet()) {
        if (!known.contains(name.toString())) {
          throw HttpException.badRequest(
              "The field "
                  + HttpException.quoted(name.toString())
                  + " is unknown. Send "
                  + expected
                  + ".");
        }
      }
      return new JsonFields(fields);
    } catch (IOException e) {
      String cause =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
      throw HttpException.badRequest("The body is not JSON: " + cause);
    }
  }

  boolean has(String name) {
    return fields.get(name) != null;
  }

  public @Nullable String text(String name) {
    Object value = fields.get(name);
    if (value == null || value instanceof String) {
      return (String) value;
    }
    throw HttpException.badRequest("The field " + name + " must be a string.");
  }

  boolean isNumber(String name) {
    return fields.get(name) instanceof Number;
  }

  /** Of a field that must be there. */
  long number(String name) {
    Object value = fields.get(name);
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    throw HttpException.badRequest("The field " + name + " must be a whole number.");
  }

  @Nullable Integer smallNumber(String name) {
    Object value = fields.get(name);
    if (value == null || value instanceof Integer) {
      return (Integer) value;
    }
    throw HttpException.badRequest(
        "The field " + name + " must be a whole number up to " + Integer.MAX_VALUE + ".");
  }
}
