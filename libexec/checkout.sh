# shellcheck shell=bash disable=SC2034,SC2154  # The script that sources this sets home and uses lib.
# What a source checkout needs and the tarball leaves out: finding the build that fits the sources.
#
# Each build is a folder of jars under .builds that never changes, so that neither a rebuild nor
# `mvn clean` disturbs a running broker. .builds/current names the latest and the sum of its sources.

builds=$home/.builds
sources=(pom.xml storage/pom.xml storage/src/main server/pom.xml server/src/main)

# Prints a checksum of the names and contents of the sources, leaving out editors' own files.
sum_sources() {
  cd "$home" && find "${sources[@]}" -type f ! -name '.*' ! -name '*~' -exec cksum {} + |
    LC_ALL=C sort | cksum
}

# Sets lib and built_sum from the latest build, and fails if there is none.
read_current_build() {
  local name
  [[ -f $builds/current ]] && read -r name built_sum <"$builds/current" && lib=$builds/$name &&
    [[ -d $lib ]]
}

has_fresh_build() {
  read_current_build && [[ $built_sum == "$(sum_sources)" ]]
}

# Sets lib, building first if need be, and notes this process as a user, which keeps that build.
use_fresh_build() {
  if ! has_fresh_build; then
    "$home/libexec/build" </dev/null >&2 || exit
    read_current_build || die "The build left nothing in $builds. Run 'mvn package' to see why."
  fi
  { echo $$ >>"$lib/users"; } 2>/dev/null || true # The checkout may be read-only.
}
