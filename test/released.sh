#!/usr/bin/env bash
# Builds a released version from git, once for each PostgreSQL, and prints its folder.
#
#   released.sh VERSION
set -euo pipefail
cd "$(dirname "$0")/.."

case $1 in
1.0.0) commit=61fbb72 ;;
*) echo "no such release: $1" >&2 && exit 2 ;;
esac

folder=$PWD/build/released-$1-$("${PG_CONFIG:-pg_config}" --bindir | cksum | cut -d' ' -f1)
mkdir -p "$folder"
exec 9<"$folder"
flock 9
[ -f "$folder/Makefile" ] || git archive "$commit" | tar -x -C "$folder"
make -s -C "$folder" -j2 >&2
echo "$folder"
