/** {@code freshet inspect}, on topics that stock clients wrote. */
package dev.freshet.compat.advice;
