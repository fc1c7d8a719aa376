package dev.freshet.compat.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks tests of a deliberate difference from Kafka. They run on Freshet only. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@FreshetOnly
public @interface Differs {
  /** The key of the difference's row in docs/compatibility.md, as a string literal. */
  String value();
}
