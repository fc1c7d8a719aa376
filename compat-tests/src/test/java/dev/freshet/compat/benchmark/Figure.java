package dev.freshet.compat.benchmark;

/** One measured value, with the name and unit that make its row in the report. */
record Figure(String name, double value) {}
