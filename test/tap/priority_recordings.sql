-- fairshare_priority() against every sprio row that Slurm printed.
BEGIN;
SELECT no_plan();
\i test/queue_recorded.sql

CREATE TEMP TABLE compared (job_id text);

-- "lag" is how far Slurm's FAIRSHARE and PRIORITY may trail, before the last snapshot.
CREATE FUNCTION pg_temp.matches_sprio(recording text, lag int DEFAULT 0) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    at timestamptz;
BEGIN
    FOR at IN SELECT pg_temp.queue_times() LOOP
        PERFORM pg_temp.load_queue(at);
        -- Slurm's own priorities must not be what makes ours right.
        DELETE FROM fairshare.reported_priority WHERE site = 0 AND job_size > 0;
        INSERT INTO compared SELECT c[1] FROM pg_temp.recorded_rows('sprio.txt') WHERE as_of = at;
        RETURN NEXT is_empty(format($sql$
            SELECT p, r.c
            FROM fairshare_priority(%L) p
            -- Later recordings have the account as a fourth column.
            FULL JOIN (SELECT c[:3] || c[cardinality(c) - 9:] AS c FROM pg_temp.recorded_rows('sprio.txt') WHERE as_of = %1$L) r
                ON (c[1], c[2]) = (p.job_id, p.partition)
            WHERE (concat_ws('|', site, round(age), round(assoc), round(job_size), round(partition_factor), round(qos), nice, tres_terms)
                    = array_to_string(c[5:7] || c[9:13], '|')
                AND abs(priority - c[4]::bigint) <= %2$s AND abs(round(fairshare) - c[8]::bigint) <= %2$s) IS NOT TRUE
            $sql$, at, CASE WHEN at < (SELECT max(as_of) FROM recorded_file) THEN lag ELSE 0 END),
            format('%s at %s', recording, at));
    END LOOP;
END
$$;

\set recording campus
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

\set recording classic
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording', 135);

\set recording depth-oblivious
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording', 135);

\set recording equal-share
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

\set recording no-limits
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

\set recording weekly-reset
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

SELECT is(count(*), 84::bigint, 'all 84 rows were compared') FROM compared;

\set recording ../queue-recordings/priority
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

SELECT results_eq(
    format($$SELECT job_id, partition FROM fairshare_priority(%L) LIMIT 4$$, :'as_of'),
    $$VALUES ('6', 'urgent'), ('11', 'cpu'), ('14', 'cpu'), ('4', 'gpu')$$,
    'rows come by PriorityTier, then by priority');
SELECT results_eq(
    format($$SELECT job_id FROM fairshare_priority(%L) WHERE partition = 'cpu' AND job_id <> '4' ORDER BY position$$, :'as_of'),
    format($$SELECT c[1] FROM pg_temp.recorded_rows('squeue.txt') WHERE as_of = %L AND c[4] = 'cpu' AND c[7] IN ('Priority', 'Resources')$$, :'as_of'),
    'positions follow squeue''s order');

\set recording ../queue-recordings/priority-flags
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

SELECT results_eq(
    format($$SELECT job_id FROM fairshare_priority(%L) WHERE position IS NULL ORDER BY job_id::int$$, :'as_of'),
    ARRAY['1', '2', '9', '10'], 'running and ineligible jobs are listed, but take no place');
SELECT results_eq(
    format($$SELECT priority, queue_priority FROM fairshare_priority(%L) WHERE job_id = '7'$$, :'as_of'),
    $$VALUES (5361::bigint, 11265::bigint)$$, 'under INCR_ONLY the scheduler keeps the highest priority');

\set recording ../queue-recordings/association-limits
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

\set recording ../queue-recordings/later-rules
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');

\set recording ../queue-recordings/expedited
\i test/recording.sql
SELECT pg_temp.matches_sprio(:'recording');
SELECT pg_temp.load_queue('2026-09-07T08:10Z');
SELECT results_eq($$SELECT job_id FROM fairshare_priority('2026-09-07T08:10Z') ORDER BY position$$,
    $$SELECT job_id FROM fairshare.job WHERE coalesce(start_time, 'infinity') > '2026-09-07T08:10Z' ORDER BY start_time$$,
    'an expedited job is first in line, as it was the first to start');
SELECT results_eq($$SELECT id, jobs_ahead, deciding_term
                    FROM unnest('{2,3}'::text[]) id, fairshare_why_pending(id, as_of => '2026-09-07T08:10Z') ORDER BY id$$,
    $$VALUES ('2', 0, NULL), ('3', 1, 'expedited')$$, 'and that is why the other waits');

SELECT * FROM finish();
ROLLBACK;
