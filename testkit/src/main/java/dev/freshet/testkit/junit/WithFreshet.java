package dev.freshet.testkit.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Fills parameters of type {@link dev.freshet.testkit.Freshet} with a running broker, and closes it
 * afterwards. Each test has its own, which its {@code BeforeEach} and {@code AfterEach} methods get
 * too. The annotation nearest to a test holds.
 *
 * <pre>
 * &#64;WithFreshet(topics = "orders")
 * class OrdersTest {
 *   &#64;Test
 *   void placesAnOrder(Freshet broker) { ... }
 * }
 * </pre>
 *
 * @see FreshetExtension for all that a builder can set
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(FreshetExtension.class)
public @interface WithFreshet {
  /** The topics to create. */
  String[] topics() default {};

  /** The partitions of each of those topics. */
  int partitions() default 1;

  /** Broker properties, each as {@code key=value}. */
  String[] properties() default {};

  /** How many nodes to start. */
  int nodes() default 1;

  /**
   * Whether the tests of the annotated class and of its nested classes share one broker. Then
   * constructors and {@code BeforeAll} and {@code AfterAll} methods can have it as well.
   */
  boolean perClass() default false;
}
