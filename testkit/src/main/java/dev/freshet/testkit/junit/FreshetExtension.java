package dev.freshet.testkit.junit;

import static java.util.Objects.requireNonNull;

import dev.freshet.testkit.Freshet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * Fills parameters of type {@link Freshet} with a broker made by a builder, and closes it
 * afterwards. It keeps no state of its own, so tests can run in parallel.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final FreshetExtension FRESHET = FreshetExtension.perClass(Freshet.builder().nodes(3));
 * </pre>
 *
 * @see WithFreshet for the common settings, as an annotation
 */
public final class FreshetExtension implements ParameterResolver {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(FreshetExtension.class);

  /** Null if annotations say what to start. */
  private final Freshet.@Nullable Builder builder;

  private final boolean perClass;

  /** For JUnit, which makes one for {@link WithFreshet}. Alone, it gives each test a broker. */
  public FreshetExtension() {
    this(null, false);
  }

  private FreshetExtension(Freshet.@Nullable Builder builder, boolean perClass) {
    this.builder = builder;
    this.perClass = perClass;
  }

  /** Gives each test a broker of its own. */
  public static FreshetExtension perTest(Freshet.Builder builder) {
    return new FreshetExtension(builder, false);
  }

  /** Gives one broker to all tests of a top-level class. Keep it in a static field. */
  public static FreshetExtension perClass(Freshet.Builder builder) {
    return new FreshetExtension(builder, true);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Freshet.class;
  }

  @Override
  public Freshet resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (builder != null) {
      return brokerOf(perClass ? topLevelClassOf(context) : testOf(context), builder::start);
    }
    for (var at = Optional.of(context); at.isPresent(); at = at.get().getParent()) {
      var found = AnnotationSupport.findAnnotation(at.get().getElement(), WithFreshet.class);
      if (found.isPresent()) {
        WithFreshet wishes = found.get();
        return brokerOf(wishes.perClass() ? at.get() : testOf(context), () -> start(wishes));
      }
    }
    return brokerOf(testOf(context), Freshet::start);
  }

  @SuppressWarnings("deprecation") // JUnit 5 lacks the method's successor.
  private Freshet brokerOf(ExtensionContext owner, Supplier<Freshet> start) {
    var key = List.of(owner.getUniqueId(), builder == null ? WithFreshet.class : builder);
    Object kept = owner.getStore(NAMESPACE).getOrComputeIfAbsent(key, k -> new Kept(start.get()));
    return ((Kept) requireNonNull(kept)).broker();
  }

  private static ExtensionContext testOf(ExtensionContext context) {
    if (context.getTestMethod().isEmpty()) {
      throw new ParameterResolutionException(
          "Each test has its own broker, so there is none for a constructor or a @BeforeAll or"
              + " @AfterAll method. Take it in a @BeforeEach method, or ask for one perClass.");
    }
    return context;
  }

  private static ExtensionContext topLevelClassOf(ExtensionContext context) {
    return context
        .getParent()
        .filter(parent -> parent.getTestClass().isPresent())
        .map(FreshetExtension::topLevelClassOf)
        .orElse(context);
  }

  private static Freshet start(WithFreshet wishes) {
    Freshet.Builder builder = Freshet.builder().nodes(wishes.nodes());
    for (String topic : wishes.topics()) {
      builder.topic(topic, wishes.partitions());
    }
    for (String property : wishes.properties()) {
      String[] keyAndValue = property.split("=", 2);
      if (keyAndValue.length < 2) {
        throw new ExtensionConfigurationException(
            "Write each of @WithFreshet's properties as key=value, unlike \"" + property + "\".");
      }
      builder.property(keyAndValue[0].strip(), keyAndValue[1].strip());
    }
    return builder.start();
  }

  /** JUnit closes it with its context: as the first interface from 5.13, as the second before. */
  @SuppressWarnings("deprecation")
  private record Kept(Freshet broker)
      implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() {
      broker.close();
    }
  }
}
