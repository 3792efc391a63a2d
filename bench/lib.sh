# Timing and reporting for the sections. Times are in milliseconds. A timer that fails prints
# nothing, which the report shows as FAILED.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

half_life=$((28 * 86400))

# sql [QUERY [PSQL_OPTION...]]: without a query it reads standard input.
sql() { psql -XAtq -v ON_ERROR_STOP=1 "${@:2}" <<<"${1-$(cat)}"; }

progress() { echo "  ($*)" >&2; }

# The median of the last five lines; any before them were the warm-up.
median() { tail -n5 | sort -g | awk 'NR == 3 { m = $1 } END { if (NR == 5) print m }'; }

# timed QUERY: prints what makes psql time it.
timed() { printf '%s\n' '\timing on' "$1" '\g /dev/null' '\timing off'; }

# Runs psql's input, and prints the times of its timed queries.
psql_times() {
	local output
	output=$(LC_ALL=C sql) && sed -n 's/^Time: \([0-9.]*\) ms.*/\1/p' <<<"$output"
}

# time_sql QUERY [SETUP]: in one connection, and in a transaction that is rolled back. Each round
# puts another digit for "@" in the query.
time_sql() {
	local round
	{
		echo "BEGIN; ${2:-};"
		for round in {0..5}; do timed "${1//@/$round}"; done
		echo 'ROLLBACK;'
	} | psql_times | median
}

# time_once COMMAND...
time_once() {
	local start=${EPOCHREALTIME//[.,]/}
	"$@" >/dev/null && echo "$((${EPOCHREALTIME//[.,]/} - start))e-3"
}

# time_command COMMAND...
time_command() { for _ in {0..5}; do time_once "$@" || break; done | median; }

# remember NAME COMMAND...: the command's output, which is got once for each site and section.
remember() {
	local file=$scratch/remembered/$PGDATABASE.${1//[^[:alnum:]]/_}
	mkdir -p "${file%/*}"
	[ -s "$file" ] || "${@:2}" >"$file"
	cat "$file"
}

# The references. Each takes a time, by default the end of the data.
rank_ms() { remember "rank $*" time_sql "SELECT * FROM fairshare_rank('${1:-$as_of}')"; }
baseline_ms() { remember "baseline $*" time_sql "$(baseline_query "$@")"; }
duckdb_ms() { remember "duckdb $*" time_duckdb "$(duckdb_query "$@")"; }

baseline_query() {
	sed "/^--/d; s/:as_of/timestamptz '${1:-$as_of}'/g; s/:half_life/$half_life/g" bench/baseline.sql
}

duckdb_query() {
	sed "/^--/d; s/:as_of/$(date -d "${1:-$as_of}" +%s)/g; s/:half_life/$half_life/g" bench/baseline-duckdb.sql
}

time_duckdb() {
	{
		printf '%s\n' '.mode csv' '.timer on'
		for _ in {0..5}; do echo "$1;"; done
	} | "$DUCKDB" -bail -readonly "$site/duckdb" | awk '/^Run Time/ { print $5 * 1000 }' | median
}

# verdict met|MISSED|FAILED|'' NAME FIGURE COMPARISON
verdict() {
	printf '  %-6s %-50s %11s  %s\n' "$@" | tee -a "$scratch/verdicts"
}

count_verdicts() { grep -c "^  $1 " "$scratch/verdicts" || true; }

# compare NAME MS faster|within FACTOR REFERENCE_MS REFERENCE_NAME
compare() {
	local fields
	if [ -z "$2" ] || [ -z "$5" ]; then
		verdict FAILED "$1" '' ''
		return
	fi
	mapfile -t fields < <(LC_ALL=C awk -v ours="$2" -v kind="$3" -v target="$4" -v theirs="$5" -v name="$6" '
		function ms(t) { return sprintf(t < 10 ? "%.2f ms" : t < 100 ? "%.1f ms" : "%.0f ms", t) }
		BEGIN {
			ratio = kind == "faster" ? theirs / ours : ours / theirs
			print target == "" ? "" : (kind == "faster" ? ratio >= target : ratio <= target) ? "met" : "MISSED"
			print ms(ours)
			printf "%5.2f times %s %s (%s)", ratio, kind == "faster" ? "as fast as" : "the time of", name, ms(theirs)
			print target == "" ? "" : (kind == "faster" ? "; at least " : "; at most ") target
		}')
	verdict "${fields[0]}" "$1" "${fields[1]}" "${fields[2]}"
}

# faster NAME MS FACTOR REFERENCE_MS REFERENCE_NAME: it must be at least FACTOR times as fast.
faster() { compare "$1" "$2" faster "${@:3}"; }

# within NAME MS FACTOR REFERENCE_MS REFERENCE_NAME: it may take FACTOR times as long. With an
# empty FACTOR, there is no target.
within() { compare "$1" "$2" within "${@:3}"; }

# sending_ms CALL [SETUP]: the time to send the call's rows from a temporary table, which is the
# least that it could take.
sending_ms() { time_sql 'TABLE ready' "SET temp_buffers = '64MB'; ${2:-}; CREATE TEMP TABLE ready AS SELECT * FROM $1"; }

# at_most NAME COUNT LIMIT UNIT
at_most() {
	local result=FAILED
	[ -z "$2" ] || result=$([ "$2" -le "$3" ] && echo met || echo MISSED)
	verdict "$result" "$1" "$2 $4" "at most $3"
}

# peak_memory COMMAND...: prints the most private memory, in MB, that any process of the server and
# that the command had while it ran.
peak_memory() { test/peak_memory.sh "$BENCH_DIR/server" "$@"; }
