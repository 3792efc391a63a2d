#!/usr/bin/env bash
# Runs the extension under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   run.sh test [FILE...]     the SQL tests, or these tests
#   run.sh fuzz [TARGET...]   libFuzzer on each folder of test/fuzz/seeds, for FUZZ_SECONDS each
#
# What the fuzzer learns and finds stays in build/fuzz.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/../.."

test/packages.sh test clang libclang-rt-dev g++
runtime() { clang -print-file-name="libclang_rt.$1-$(uname -m).$2"; }

scratch=$(mktemp -d -t fairshare.XXXXXX)
chmod 755 "$scratch"
server=$scratch/server
trap 'test/server.sh stop "$server"; rm -rf "$scratch"' EXIT

# The server is not instrumented, so the runtimes are preloaded. libFuzzer comes first, as its
# hooks must replace ASan's empty ones.
export MAKEFLAGS=CC=clang
COPT="-O1 -w -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -shared-libasan"
export COPT="$COPT -Wl,-rpath,$(dirname "$(runtime asan so)")"
SERVER_PRELOAD=$(runtime asan so)
export SERVER_PRELOAD
export ASAN_OPTIONS=detect_leaks=0:abort_on_error=1:verify_asan_link_order=0:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1

action=$1
shift
if [ "$action" = test ]; then
	[ $# -gt 0 ] || set -- test/tap/*.sql test/sql/*.sql
	test/run.sh "$@"
	exit
fi

g++ -shared -o "$scratch/libfuzzer.so" -Wl,--whole-archive "$(runtime fuzzer_no_main a)" -Wl,--no-whole-archive
clang -shared -fPIC -O1 -g -D_GNU_SOURCE -I"$("${PG_CONFIG:-pg_config}" --includedir-server)" -o "$scratch/driver.so" test/fuzz/driver.c

test/server.sh start "$server"
# shellcheck source=/dev/null
. "$server/env"
psql -Xq -v ON_ERROR_STOP=1 -v driver="$scratch/driver" -f test/fuzz/setup.sql
test/server.sh halt "$server"

# fuzz TARGET SECONDS. The server's user may not be able to reach the checkout, so it works on copies.
fuzz() {
	local kept=build/fuzz/$1 work=$scratch/$1 result=0 options
	mkdir -p "$kept/corpus"
	cp -r "$kept" "$work"
	cp -rL "test/fuzz/seeds/$1" "$work/seeds"
	cp test/fuzz/words.dict "$work"
	chmod -R a+rwX "$work"
	options="-max_total_time=$2 -timeout=60 -max_len=4096 -rss_limit_mb=4096 -detect_leaks=0 ${FUZZ_OPTIONS:-}"
	options+=" -dict=$work/words.dict -artifact_prefix=$work/ $work/corpus $work/seeds"
	SERVER_PRELOAD="$scratch/libfuzzer.so $SERVER_PRELOAD" \
		test/server.sh single "$server" -c exit_on_error=on -c log_min_messages=error -c client_min_messages=error \
		<<<"SELECT fuzz_target('$1', '$options')" >"$work/log" 2>&1 || result=1
	rm -r "$work/seeds" "$work/words.dict"
	cp -r "$work/." "$kept"
	rm -r "$work"
	if [ $result = 0 ] && grep -aq '^Done [0-9]* runs' "$kept/log"; then
		printf '%-20s %s, %s\n' "$1" "$(grep -a '^Done' "$kept/log")" "$(grep -ao 'cov: [0-9]*' "$kept/log" | tail -n1)"
	else
		grep -av '^#[0-9]' "$kept/log" | tail -n60
		echo "$1 FAILED; the input is in $kept"
		return 1
	fi
}

if [ $# = 0 ]; then
	mapfile -t targets < <(ls test/fuzz/seeds)
	set -- "${targets[@]}"
fi
status=0
for target; do
	fuzz "$target" "${FUZZ_SECONDS:-60}" || status=1
done
exit $status
