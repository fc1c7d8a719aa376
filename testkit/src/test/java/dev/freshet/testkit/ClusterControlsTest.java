package dev.freshet.testkit;

import dev.freshet.testkit.junit.WithFreshet;

@WithFreshet(nodes = 3, topics = "orders", partitions = 3, perClass = true)
class ClusterControlsTest extends ControlsCases {}
