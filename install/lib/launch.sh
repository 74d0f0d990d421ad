# shellcheck shell=bash
# How the JVM is started, from a checkout and from an installation alike. Whoever sources this sets:
#   lib      the directory of pbshook.jar, the Java runtime and the start-up caches, as an absolute path without links
#   samples  the directory of the sample hooks
declare lib samples

# Trims the JDK at JAVA_HOME to what pbshook needs, and what a JavaScript hook is likely to reach for through Java.type.
# It must lack jdk.graal.compiler: the JDK's is empty, and would hide the one that workers load.
make_runtime() {
  local modules=(java.{instrument,logging,management,naming,net.http,sql,xml}
    jdk.{charsets,httpserver,internal.vm.ci,jcmd,jfr,management,net,security.auth,unsupported,zipfs})
  "$JAVA_HOME/bin/jlink" "${modules[@]/#/--add-modules=}" --no-header-files --no-man-pages --output "$lib/runtime"
}

set_options() {
  java=$lib/runtime/bin/java
  options=("@${BASH_SOURCE[0]%/*}/jvm.options" "-Dpbshook.samples=$samples" -cp "$lib/pbshook.jar")
  # Without these, GraalPy unpacks its library into the user's home, and SQLite its own into /tmp.
  if [[ -d $lib/unpacked ]]; then
    options+=("-Dpolyglot.engine.resourcePath=$lib/unpacked" "-Dorg.sqlite.lib.path=$lib/unpacked")
  fi
}

# A start-up cache holds only for the module path that it was made with. This one is the same in any directory, since
# it leads through descriptor 9, which must be open on $lib/lib.
add_compiler() {
  local jars=("$lib"/lib/{compiler,truffle-compiler,collections,word}-[0-9]*.jar) IFS=:
  jars=("${jars[@]/#"$lib"\/lib//proc/self/fd/9}")
  options+=("--module-path=${jars[*]}" "@${BASH_SOURCE[0]%/*}/compiler.options")
}

# Training runs record the classes that pbshook loads, which halves its start-up time. A cache can be moved together
# with the jars, but holds only for this JVM and while the jars keep their modification times.
make_caches() {
  set_options
  # Cached adapters are machine code, for the processor that made them.
  options+=(-XX:-AOTAdapterCaching)
  # Scripts call fs in loops, and a small cache loads faster.
  "$java" "${options[@]}" -XX:AOTCacheOutput="$lib/fs.aot" org.pbshook.cli.fs.FsTraining || return
  "$java" "${options[@]}" -XX:AOTCacheOutput="$lib/reports.aot" org.pbshook.training.ReportTraining || return
  add_compiler
  # In one step, the JVM would start the second itself, without descriptor 9.
  options+=(-XX:AOTConfiguration="$lib/pbshook.aot.config")
  "$java" "${options[@]}" -XX:AOTMode=record org.pbshook.training.StartupTraining 9<"$lib/lib" &&
    "$java" "${options[@]}" -XX:AOTMode=create -XX:AOTCache="$lib/pbshook.aot" 9<"$lib/lib" &&
    rm "$lib/pbshook.aot.config"
}

launch() {
  set_options
  # A link named pbsfs stands for "pbshook fs".
  [[ ${0##*/} != pbsfs ]] || set -- fs "$@"
  if [[ ${1:-} == fs ]]; then
    exec "$java" "${options[@]}" -XX:TieredStopAtLevel=1 -XX:AOTCache="$lib/fs.aot" \
      org.pbshook.cli.fs.FsMain "${@:2}"
  fi
  # These run no scripts, and start faster from a small cache. Logs are read fastest with a young heap that fits the
  # processor's cache, and with code compiled for the log at hand.
  case ${1:-} in
    report | whatif | share | why | prime)
      exec "$java" "${options[@]}" -Xms96m -Xmn24m -XX:AOTCache="$lib/reports.aot" -XX:-AOTReplayTraining \
        org.pbshook.cli.Main "$@"
      ;;
  esac
  # Only the daemon's answering worker runs the compiler, but all share one start-up cache.
  add_compiler
  options+=(-Dtruffle.UseFallbackRuntime=true)
  case ${1:-} in
    # The daemon runs no scripts, and leaves the cores and the memory to its workers.
    serve) options+=(-Xms96m -Xmn48m -XX:SurvivorRatio=2 -XX:-ShrinkHeapInSteps -XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=0.2 -XX:TrimNativeHeapInterval=10000) ;;
    replay) options+=(-Xms256m -Xmn128m) ;;
    # Short commands end before the optimising compiler would pay off.
    *) options+=(-XX:TieredStopAtLevel=1 -Xmn256m) ;;
  esac
  # With its links as they are, since a daemon's successor must come from whichever release they lead to by then.
  [[ $0 == /* ]] && options+=("-Dpbshook.launcher=$0") || options+=("-Dpbshook.launcher=$PWD/$0")
  exec "$java" "${options[@]}" -XX:AOTCache="$lib/pbshook.aot" -Dpbshook.cache="$lib/pbshook.aot" \
    org.pbshook.cli.Main "$@" 9<"$lib/lib"
}
