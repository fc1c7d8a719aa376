/**
 * Drives a real broker process: Freshet through {@code bin/freshet}, or Apache Kafka from this
 * module's class path. An expectation counts once it has passed on Kafka. To run one class:
 *
 * <pre>
 * mvn verify -pl compat-tests -Dtest=ProduceTest                  # on Freshet, built if stale
 * mvn verify -pl compat-tests -Dtest=ProduceTest -Dbroker=kafka   # on Apache Kafka
 * </pre>
 *
 * <p>Most tests use the {@link SharedBroker}. Classes run side by side, so a test works under names
 * of its own ({@link Names}) and changes nothing that is broker-wide.
 *
 * <pre>
 * &#64;SharedBroker
 * class ExampleTest {
 *   &#64;Test
 *   void storesARecord(BrokerProcess broker) {
 *     Topic topic = broker.createTopic(1);
 *     try (var client = broker.connect()) {
 *       assertThat(client.produce(topic, 0, Batch.of("a")).baseOffset()).isZero();
 *     }
 *   }
 * }
 * </pre>
 *
 * <p>A test that needs other settings, or stops the broker, takes a private one. Closing it ends
 * the process and removes its files.
 *
 * <pre>
 * try (var broker = BrokerProcess.create().set("num.partitions", "3").start()) {
 *   broker.kill();  // or stop(), for SIGTERM
 *   broker.start(); // same port, same data
 * }
 * </pre>
 *
 * <p>{@link BrokerProcess} also makes stock clients. {@link RawClient} sends any message at any
 * version, and {@link Batch} builds record batches, valid or damaged. {@link OnePartition} joins a
 * new topic and a connection for tests of a single log. {@link AdminCalls} reads or sets one value.
 *
 * <p>{@link ClusterProcess} joins several such processes into a cluster.
 *
 * <p>{@link Differs} and {@link FreshetOnly} tests are left out on Kafka. Tests tagged {@code
 * clients} (they need other clients installed) or {@code heavy} are left out unless {@code -Dtags},
 * a JUnit tag expression, selects them: {@code -Dtags=clients}, {@code -Dtags='clients | heavy'}.
 */
package dev.freshet.compat.harness;
