#!/usr/bin/env bash
# Runs the extension under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   run.sh test [FILE...]     the SQL tests, or these tests
#   run.sh fuzz [TARGET...]   libFuzzer on each reader and on what-ifs, for FUZZ_SECONDS each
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
COPT+=" -Wl,-rpath,$(dirname "$(runtime asan so)")"
export COPT
# ASan must also start first: it deadlocks if a library's constructor starts it from within gettext.
clang -shared -fPIC -Wl,-z,initfirst -o "$scratch/start.so" -xc - \
	<<<'void __asan_init(void); __attribute__((constructor)) static void start(void) { __asan_init(); }'
SERVER_PRELOAD="$(runtime asan so) $scratch/start.so"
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
gcc -shared -fPIC -O1 -g -D_GNU_SOURCE -I"$("${PG_CONFIG:-pg_config}" --includedir-server)" \
	-o "$scratch/driver.so" test/fuzz/driver.c "$scratch/libfuzzer.so"

test/server.sh start "$server"
# shellcheck source=/dev/null
. "$server/env"
psql -Xq -v ON_ERROR_STOP=1 <<SQL
CREATE EXTENSION fairshare;
CREATE FUNCTION fuzz(query text, sweep text, options text) RETURNS int AS '$scratch/driver' LANGUAGE C;
\c template1
CREATE DATABASE empty TEMPLATE postgres;
\c postgres
\set recording campus
\i test/recording.sql
SQL
truncate=$(psql -XAt -c "SELECT string_agg('TRUNCATE fairshare.' || tablename || ' CASCADE', '; ') FROM pg_tables WHERE schemaname = 'fairshare'")
test/server.sh halt "$server"

# The targets that start from the recordings' files; the others start from test/fuzz/seeds.
declare -A recorded=(
	[sacct]='sacct.txt sacct-epoch.txt' [assoc]=assoc.txt [qos]=qos.txt [dump]=sacctmgr-dump.cfg
	[config]=scontrol-config.txt [partitions]=scontrol-partitions.txt [slurm-conf]=slurm.conf
	[sshare]='sshare.txt sshare-tres.txt sshare-columns.txt' [sprio]=sprio.txt [squeue]=squeue.txt
)

# write_seeds TARGET FOLDER
write_seeds() {
	local name file
	mkdir "$2"
	if [ "$1" = what-if ]; then
		split --lines=1 test/fuzz/seeds/what-if "$2/"
	elif [ -z "${recorded[$1]:-}" ]; then
		cp "test/fuzz/seeds/$1" "$2"
	fi
	for name in ${recorded[$1]:-}; do
		while read -r file; do
			if [ "$1" = config ]; then
				grep -E '^(Config|Prior|Fair|BOOT|SLURM_V|ClusterN|AccountingStorageE)' "$file"
			else
				head -n40 "$file" | awk '(size += length) < 2000'
			fi >"$2/${file//\//-}"
		done < <(find test/recordings/{campus,lifecycle,equal-share} -name "$name")
	done
}

# The words that the readers know.
grep -ohE '"[][:alnum:]_.|=:/+[ -]{2,80}"' src/slurm/*/*.c src/policy/*.c | tr -d '"' | tr '|' '\n' | sort -u | sed '/^$/d; s/.*/"&"/' >"$scratch/words"

# Whatever loads is also ranked. The server's user may not reach the checkout, so it works on copies.
fuzz() {
	local kept=build/fuzz/$1 work=$scratch/$1 result=0 as_of="'2026-10-29T07:12:43Z'"
	local database=empty sweep=$truncate options
	local query="SELECT fairshare_load(\$1, 'lab', 'Europe/Zurich', $as_of); SELECT count(*) FROM fairshare_rank($as_of)"
	if [ "$1" = what-if ]; then
		database=postgres sweep='' query="SELECT count(*) FROM fairshare_rank($as_of, what_if => convert_from(\$1, 'UTF8'))"
	fi
	options="-max_total_time=${FUZZ_SECONDS:-60} -timeout=60 -max_len=4096 -rss_limit_mb=8192 -detect_leaks=0"
	options+=" ${FUZZ_OPTIONS:-} -dict=$scratch/words -artifact_prefix=$work/ $work/corpus $work/seeds"

	mkdir -p "$kept/corpus"
	cp -r "$kept" "$work"
	write_seeds "$1" "$work/seeds"
	chmod -R a+rwX "$work"
	{
		time SERVER_PRELOAD="$scratch/libfuzzer.so $SERVER_PRELOAD" \
			test/server.sh single "$server" -c log_min_messages=error -c client_min_messages=error $database \
			<<<"SELECT fuzz(\$q\$$query\$q\$, '$sweep', '$options')" || result=1
	} >"$work/log" 2>&1
	rm -r "$work/seeds"
	cp -r "$work/." "$kept"
	if [ $result = 0 ] && grep -aq '^Done [0-9]* runs' "$kept/log"; then
		printf '%-14s %s, %s, %s\n' "$1" "$(grep -a '^Done' "$kept/log")" "$(tail -n1 "$kept/log")" \
			"$(grep -ao 'cov: [0-9]*' "$kept/log" | tail -n1)"
	else
		sed '0,/INITED/{/^INFO/d}; /^#[0-9]/d; /NEW_FUNC/d; /^    #[1-9][0-9]/d' "$kept/log" | cut -c1-200 | head -n60 || true
		echo "$1 FAILED; the input is in $kept"
		return 1
	fi
}

if [ $# = 0 ]; then
	mapfile -t targets < <({ printf '%s\n' "${!recorded[@]}" && ls test/fuzz/seeds; } | sort)
	set -- "${targets[@]}"
fi
status=0 TIMEFORMAT='CPU %0U s + %0S s'
for target; do
	fuzz "$target" || status=1
done
exit $status
