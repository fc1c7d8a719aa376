# shellcheck shell=bash disable=SC2034  # The scripts that source this file use what it sets.
# Which JVM runs Freshet, and with what options.

die() {
  printf '%s\n' "$1" >&2
  exit 1
}

# Sets java, java_home and java_major.
find_java() {
  local remedy="Install Java 17 or later, or point JAVA_HOME at it." key value version=
  if [[ $JAVA_HOME ]]; then
    java_home=$JAVA_HOME
    [[ $java_home == /* ]] || java_home=$PWD/$java_home
    java=$java_home/bin/java
    [[ -x $java ]] || die "Cannot find Java: JAVA_HOME is $JAVA_HOME, which has no bin/java. $remedy"
  else
    java=$(type -P java) || die "Cannot find Java on the PATH. $remedy"
    java_home=$(readlink -f "$java" 2>/dev/null) || java_home=$java
    java_home=${java_home%/bin/java}
  fi

  if [[ -r $java_home/release ]]; then
    while IFS='="' read -r key _ value _; do
      [[ $key != JAVA_VERSION ]] || version=$value
    done <"$java_home/release"
  fi
  if [[ -z $version ]]; then # A stub or a version manager's shim, which only running it sees through.
    while IFS=' ' read -r key _ value; do
      [[ $key != java.version ]] || version=$value
      [[ $key != java.home ]] || java_home=$value
    done < <("$java" -XshowSettings:properties -version 2>&1)
    [[ $version ]] || die "Cannot run $java. $remedy"
  fi
  java_major=${version%%[!0-9]*}
  ((java_major >= 17)) || die "Cannot run on Java $version ($java): it is too old. $remedy"
}

# Sets jvm_options, which a class-data archive must share with the runs that use it, and
# tuning_options, which end with the user's. $1 is the folder of jars.
choose_jvm_options() {
  local jar classpath=
  for jar in "$1"/*.jar; do
    [[ -f $jar ]] || die "Cannot find Freshet's jars in $1. Unpack the tarball again."
    classpath+=${classpath:+:}$jar
  done

  jvm_options=(-cp "$classpath")
  # An archive that does not fit is only a slower start. The JVM's other warnings go to stderr.
  jvm_options+=(-Xlog:all=off:stdout '-Xlog:all=warning,cds*=off:stderr')
  ((java_major < 22)) || jvm_options+=(--enable-native-access=ALL-UNNAMED)
  ((java_major < 23)) || jvm_options+=(--sun-misc-unsafe-memory-access=allow)
  ((java_major < 25)) || jvm_options+=('-Xlog:aot*=off:stderr')

  local heap=${FRESHET_HEAP_OPTS:-${KAFKA_HEAP_OPTS:--Xmx1g}} user_options
  read -rd '' -a user_options <<<"$heap $FRESHET_OPTS" || true
  tuning_options=(
    -Xms32m
    -XX:MaxDirectMemorySize=2g # A ceiling well above what queued.max.request.bytes lets in.
    -XX:+ExitOnOutOfMemoryError
    -XX:+DisplayVMOutputToStderr
    -XX:-UsePerfData # Its mapped file can stall every thread behind a busy disk.
    -Dio.netty.leakDetection.level=disabled
    -Dio.netty.jfr.enabled=false
    # Netty would look these up to name its channels, and warn where there is no network card.
    -Dio.netty.machineId=02:00:00:00:00:01
    -Dio.netty.processId=1
  )
  # The log's timestamps need no more than the older, smaller locale data, which Java 21 deprecates.
  ((java_major >= 21)) || tuning_options+=(-Djava.locale.providers=COMPAT)
  # The JVM refuses to start with two collectors.
  if ! [[ "${user_options[*]} $JAVA_TOOL_OPTIONS $JDK_JAVA_OPTIONS" =~ -XX:\+Use[A-Za-z0-9]+GC( |$) ]]; then
    tuning_options+=(-XX:+UseSerialGC)
  fi
  tuning_options+=("${user_options[@]}")
}

# Sets archive_name from all that the JVM compares before it accepts an archive: its own build, and
# the path, size and time of each jar in the folder $1.
name_archive() {
  local sum
  # shellcheck disable=SC2012  # The listing is summed, not parsed; stat differs between systems.
  sum=$(cd "$java_home" && LC_ALL=C TZ=UTC ls -lnL lib/modules "$1"/*.jar 2>&1 | cksum) || true
  archive_name=java$java_major-${sum%% *}.jsa
}
