/**
 * The group coordinator. This package joins the parts: {@code offsets}, and one package for each
 * group protocol. They meet in {@code registry}, and write what {@code record} defines.
 */
@NullMarked
package dev.freshet.server.group;

import org.jspecify.annotations.NullMarked;
