package dev.freshet.compat.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Passes the one broker that all test classes share to each {@link BrokerProcess} parameter of a
 * constructor, test or lifecycle method. It starts on first use and ends with the run.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(SharedBrokerResolver.class)
public @interface SharedBroker {}
