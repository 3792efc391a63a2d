#!/usr/bin/env bash
# Speed never changes an answer: writers, loads and repacks on several connections.
. test/lib.sh

tester=$(dirname "$("${PG_CONFIG:-pg_config}" --pgxs)")/../test/isolation/isolationtester
if [ -x "$tester" ]; then
	"$tester" "dbname=$PGDATABASE" <test/specs/pack.spec >"$scratch/isolation" 2>&1
	is "$(sed -n 's/^ *\([0-9]*\)| *\([0-9]*\)$/\1=\2/p' "$scratch/isolation" | xargs)" \
		'6=6 12=12 12=12 12=12 12=12 6=6 6=6 6=6 12=12 22=22 22=22 22=22 8=8 8=8 1=1 1=1 3=3 1=1 1=1 3=3' 'every interleaving reads what a scan does'
	is "$(grep -c ERROR "$scratch/isolation")" 1 'only the repack from an old snapshot fails'
else
	skip 'this PostgreSQL has no isolationtester'
fi

sql <<'EOF'
INSERT INTO fairshare.cluster (name, time_zone) VALUES ('c', 'UTC');
INSERT INTO fairshare.association (cluster, account, user_name) SELECT 'c', 'root', 'u' || n FROM generate_series(0, 9) n;
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c', 'PriorityCalcPeriod', '5');
CREATE SEQUENCE id;
CREATE TABLE reading (agrees bool, usage float8);

CREATE FUNCTION scanned() RETURNS fairshare.rank_row[] LANGUAGE sql STABLE SET fairshare.use_pack = off
AS $$ SELECT array_agg(r) FROM fairshare_rank('2026-01-03Z') r $$;

-- Deadlocks between the writers' own rows are no fault of the pack.
CREATE PROCEDURE act(action int, n int) LANGUAGE plpgsql AS $$
DECLARE
    at timestamptz := timestamptz '2026-01-01Z' + n * interval '100 s';
BEGIN
    CASE
    WHEN action < 35 THEN
        INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, end_time, alloc_tres)
        SELECT 'c', nextval('id'), 'root', 'u' || (n + i) % 10, at, nullif(at + i * interval '700 s', at), 'cpu=' || i FROM generate_series(0, 9) i;
    WHEN action < 55 THEN
        UPDATE fairshare.job SET end_time = start_time + n * interval '9 s' WHERE job_id::int % 37 = n % 37;
    WHEN action < 65 THEN
        DELETE FROM fairshare.job WHERE job_id::int % 41 = n % 41;
    WHEN action < 75 THEN
        PERFORM fairshare_load(convert_to(format(E'JobID|Account|User|Start|End|AllocCPUS\n%s|root|u1|%s|%s|2\n',
            nextval('id'), 1767225600 + n, 1767229200 + n), 'UTF8'), 'c');
    WHEN action < 95 THEN
        PERFORM fairshare.repack(action = 75);
    WHEN action < 99 THEN
        PERFORM fairshare_refresh('2026-01-03Z');
    ELSE
        TRUNCATE fairshare.job;
    END CASE;
EXCEPTION WHEN deadlock_detected THEN
END
$$;
EOF

cat >"$scratch/write.sql" <<'EOF'
\set action random(0, 99)
\set n random(0, 999)
BEGIN;
CALL act(:action, :n);
\sleep 1 ms
\if :n % 8 = 0
ROLLBACK;
\else
COMMIT;
\endif
EOF
cat >"$scratch/read.sql" <<'EOF'
INSERT INTO reading SELECT array_agg(r) = scanned(), max(raw_usage) FROM fairshare_rank('2026-01-03Z') r;
EOF
run env PGOPTIONS='-c deadlock_timeout=20ms' pgbench --no-vacuum --random-seed 7 --client 5 --transactions 150 \
	--file "$scratch/write.sql" --file "$scratch/read.sql"
is "$status: $err" "0: pgbench: setting random seed to 7" 'writers and readers ran together'
is "$(sql 'SELECT count(*) FILTER (WHERE agrees IS NOT TRUE), count(DISTINCT usage) > 50 FROM reading')" '0|t' \
	'each reader saw what a scan of its own snapshot gives'

run sql "SET statement_timeout = '50ms'; SELECT * FROM fairshare_rank(jobs => 'endless')" \
	-c "CREATE VIEW endless AS SELECT 'a' AS account, 'u' AS user_name, 1 AS start_time, 2 AS end_time, 1 AS billing
		FROM generate_series(1, 99999) a, generate_series(1, 99999) b" -f -
like "$err" 'canceling statement' 'a long call can be cancelled'

done_testing
