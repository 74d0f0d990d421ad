# shellcheck shell=bash
# Sourced by ./pbshook and ./test. Sets JAVA_HOME to a JDK 25, or says how to get one and exits.

find_jdk() {
  local candidate on_path
  on_path=$(command -v javac) && on_path=$(readlink -f "$on_path")
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* \
    /opt/*jdk* "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    if [[ -x $candidate/bin/javac && -r $candidate/release && $(<"$candidate/release") == *JAVA_VERSION=\"25[.\"]* ]]; then
      export JAVA_HOME=$candidate
      return
    fi
  done
  echo "pbshook: JDK 25 not found: install openjdk-25-jdk (Debian), java-25-openjdk-devel (RHEL) or Temurin 25, or set JAVA_HOME" >&2
  exit 1
}

require_maven() {
  if ! command -v mvn >/dev/null; then
    echo "pbshook: Maven not found: install the package maven" >&2
    exit 1
  fi
}
