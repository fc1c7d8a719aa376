# docker/build puts the jars and the launcher beside this file, and then builds it.

FROM eclipse-temurin:25-jdk AS parts
# Beyond java.base: Netty, Ratis and Micrometer use logging, management, naming and unsupported; the
# rest serves logins, JSON, and agents that KAFKA_OPTS names.
RUN jlink --output /runtime --compress zip-6 --strip-java-debug-attributes --no-header-files \
      --no-man-pages --add-modules java.base,java.instrument,java.logging,java.management,java.naming \
      --add-modules java.net.http,java.security.sasl,java.sql,jdk.httpserver,jdk.management,jdk.net \
      --add-modules jdk.unsupported \
 && touch -d 2000-01-01 /runtime/lib/modules
COPY trim-jars /trim-jars
COPY jars /jars
RUN /trim-jars /jars /natives

# The C library's character sets take up to 20 MB, and Java has its own. Only a copy of the files
# that are left is any smaller.
FROM debian:bookworm-slim AS system
RUN rm -rf /usr/lib/*/gconv

FROM scratch
COPY --from=system / /
ENV JAVA_HOME=/opt/java LANG=C.UTF-8 \
    PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/kafka/bin
COPY --from=parts /runtime /opt/java
COPY --from=parts /natives /usr/java/packages/lib
COPY --from=parts /jars /opt/freshet/lib
COPY root /
RUN /opt/kafka/libexec/install

ENV FRESHET_IN_CONTAINER=true
USER 1000:1000
VOLUME /var/lib/kafka/data
EXPOSE 9092
HEALTHCHECK --interval=2s --timeout=5s --start-period=60s --retries=5 CMD ["/etc/kafka/docker/health"]
CMD ["/etc/kafka/docker/run"]
