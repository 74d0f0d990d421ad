# shellcheck shell=bash
# A daemon starts workers for as long as it runs, so the files that it was started from must outlast it.

# Removes each of the directories, given as absolute paths without links, that no running process was started from.
remove_unused() {
  local directory
  for directory; do
    grep -qsaF "$directory/" /proc/[0-9]*/cmdline || rm -rf "$directory"
  done
}
