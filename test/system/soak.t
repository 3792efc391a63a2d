#!/usr/bin/env bash
# Loads, plain writes, refreshes and readers run together while backends and the server are killed.
# SOAK_KILLS says how often, and SOAK_SEED in what order.
. test/lib.sh

kills=${SOAK_KILLS:-100} jobs_per_file=500 as_of=2026-03-01T00:00:00Z
RANDOM=${SOAK_SEED:-1}

new_server max_wal_size=64MB
sql 'CREATE EXTENSION fairshare'

# The jobs of file N have ids from N * 1000, and differ in user, time and size.
job_file() {
	awk -v file="$1" -v count=$jobs_per_file 'BEGIN {
		srand(file)
		print "JobIDRaw|User|Account|Submit|Start|End|AllocTRES"
		for (i = 0; i < count; i++) {
			user = int(rand() * 40)
			start = 1767225600 + int(rand() * 5000000)
			printf "%d|u%d|a%d|%d|%d|%d|cpu=%d\n", file * 1000 + i, user, user % 5, start, start, start + int(rand() * 90000), 1 + rand() * 64
		}
	}'
}

load_file() { job_file "$1" | fairshare load --cluster soak --as-of $as_of -; }

# Two of these run, one for the odd files and one for the even. A failed file is left for later.
loader() {
	local file
	for ((file = $1; ; file += 2)); do
		echo "$file" >>"$scratch/tried"
		if load_file "$file"; then echo "$file" >>"$scratch/committed"; fi
		pause || return 0
	done
}

writer() {
	while pause; do
		sql "UPDATE fairshare.job SET alloc_tres = 'cpu=$((1 + RANDOM % 9))', user_name = 'u$((RANDOM % 40))'
			WHERE cluster = 'soak' AND raw_job_id = '$((1 + RANDOM % 20))$((100 + RANDOM % 400))'" || true
	done
}

refresher() { while pause; do sql "SELECT fairshare_refresh('$as_of')" >>"$scratch/refreshes" || true; done; }

# Prints "ok", or what is wrong in one snapshot.
verify() {
	local ranking="SELECT md5(string_agg(r::text, '')) AS ranking FROM fairshare_rank('$as_of') r"
	sql "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
		$ranking \\gset packed_
		SET LOCAL fairshare.use_pack = off;
		$ranking \\gset scanned_
		SELECT CASE
			WHEN :'packed_ranking' <> :'scanned_ranking' THEN 'the ranking differs from that of a scan'
			WHEN EXISTS (SELECT FROM fairshare.job GROUP BY raw_job_id::int / 1000 HAVING count(*) <> $jobs_per_file)
				THEN 'a file is partly loaded'
			WHEN (SELECT count(DISTINCT as_of) = 1 AND count(rank) = max(user_count) FROM fairshare.standing) IS NOT TRUE
				THEN 'the standing is not whole'
			ELSE 'ok' END;"
}

reader() { while pause; do verify >>"$scratch/verdicts" || true; done; }

pause() { sleep 0.2 && [ -d "$scratch" ] && [ ! -e "$scratch/stop" ]; }

# Prefers a backend that is at work.
victim() {
	sql "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
		ORDER BY backend_xid IS NULL, state <> 'active', random() LIMIT 1"
}

kill_server() {
	local postmaster children pid
	read -r postmaster <"$server/run/data/postmaster.pid"
	kill -STOP "$postmaster"
	read -ra children <"/proc/$postmaster/task/$postmaster/children" || true
	kill -KILL "$postmaster" "${children[@]}" 2>/dev/null || true
	for pid in "$postmaster" "${children[@]}"; do
		while grep -qs '^State:.[^Z]' "/proc/$pid/status"; do sleep 0.02; done
	done
	# Where nothing reaps orphans, the old postmaster would still seem to be running.
	rm "$server/run/data/postmaster.pid" "$server/run/.s.PGSQL.5432.lock"
	test/server.sh start "$server"
}

load_file 1 >/dev/null
{
	loader 2 &
	workers=($!)
	loader 3 &
	workers+=($!)
	writer &
	workers+=($!)
	refresher &
	workers+=($!)
	reader &
	workers+=($!)
} >/dev/null 2>&1
on_exit touch "$scratch/stop"

for ((killed = 0; killed < kills; )); do
	sleep "0.$((RANDOM % 6))$((RANDOM % 10))"
	pid=$(victim 2>/dev/null || true)
	[ -n "$pid" ] || continue
	case $((RANDOM % 5)) in
	0) kill_server ;;
	1 | 2) kill -KILL "$pid" 2>/dev/null || continue ;;
	*) kill -TERM "$pid" 2>/dev/null || continue ;;
	esac
	killed=$((killed + 1))
	wait_for 'SELECT true'
done
touch "$scratch/stop"
wait "${workers[@]}"
wait_for 'SELECT true'

diag "$kills kills; $(wc -l <"$scratch/committed") of $(wc -l <"$scratch/tried") loads committed;" \
	"$(wc -l <"$scratch/refreshes") refreshes; $(wc -l <"$scratch/verdicts") readers"
is "$(sort -u "$scratch/verdicts")" ok 'each reader saw whole files, a whole standing, and the ranking of a scan'
is "$(verify)" ok 'so does one afterwards'
is "$(sql "SELECT unnest('{$(paste -sd, "$scratch/committed")}'::int[]) EXCEPT SELECT raw_job_id::int / 1000 FROM fairshare.job")" '' \
	'each committed load is there'
is "$(sed -En '/ERROR:|PANIC:|terminated by signal [^9]/p' "$server/run/log" | cut -d' ' -f5- | sort -u)" '' 'nothing failed but what was killed'

for file in $(sort "$scratch/tried" "$scratch/committed" | uniq -u | head -20); do
	load_file "$file" >/dev/null
done
sql "SELECT fairshare_refresh('$as_of')" >/dev/null
is "$(verify)" ok 'interrupted loads can be run again'

done_testing
