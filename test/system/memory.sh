# Whether calls make a connection's memory grow.
# shellcheck shell=bash disable=SC2154  # lib.sh sets $scratch

# For what takes milliseconds. A leak shows at any number; SLOW_CALLS=10000 is for a release.
# shellcheck disable=SC2034
slow_calls=${SLOW_CALLS:-60}

# growth CALLS QUERY [BEGIN]: in bytes. Caches fill and empty now and then, but a leak shows in each
# quarter of the calls, so the quarter that changed least stands for all.
growth() {
	local quarter
	{
		echo "SET client_min_messages = error; ${3:-};"
		for quarter in 0 1 2 3 4; do
			echo '\o /dev/null'
			echo "SELECT :'query' FROM generate_series(1, least($quarter, 1) * $1 / 4) \\gexec \\o"
			echo 'SELECT sum(used_bytes) FROM pg_backend_memory_contexts;'
		done
	} | psql -XAtq -v query="$2" 2>"$scratch/errors" |
		awk 'NR > 1 { print 4 * ($1 - before) } { before = $1 }' | tr -d - | sort -n | sed -n 1p
}

# steady CALLS FROM_ITEM [BEGIN]. The smallest chunk takes 16 bytes, so a leak in each call is twice
# the allowance, or more.
steady() {
	local name="$1 calls of ${2%%(*}${3:+ in a transaction}" bytes
	bytes=$(growth "$1" "SELECT * FROM $2" "${3:-}")
	if [ -s "$scratch/errors" ] || [ "$bytes" -gt $((8 * $1)) ]; then
		fail "$name" "grew by $bytes bytes" "$(head -n3 "$scratch/errors")"
	else
		pass "$name"
	fi
}
