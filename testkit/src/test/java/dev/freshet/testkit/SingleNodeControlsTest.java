package dev.freshet.testkit;

import dev.freshet.testkit.junit.WithFreshet;

@WithFreshet(topics = "orders", partitions = 3, perClass = true)
class SingleNodeControlsTest extends ControlsCases {}
