-- One run is one row, however many exports speak of it and in whatever order they come.
BEGIN;
SELECT no_plan();
\i test/loading.sql

-- The distinct results of all orders of up to three files, each loaded twice.
CREATE FUNCTION pg_temp.any_order(expression text, VARIADIC files bytea[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    places int[];
    place int;
    results text[];
    tables text[];
    again fairshare.load_result;
BEGIN
    FOREACH places SLICE 1 IN ARRAY CASE cardinality(files) WHEN 2 THEN '{{1,2},{2,1}}'::int[]
                                    ELSE '{{1,2,3},{1,3,2},{2,1,3},{2,3,1},{3,1,2},{3,2,1}}' END LOOP
        PERFORM pg_temp.forget();
        FOREACH place IN ARRAY places LOOP
            PERFORM pg_temp.load(files[place], 'Europe/Berlin');
        END LOOP;
        FOREACH place IN ARRAY places LOOP
            again := pg_temp.load(files[place], 'Europe/Berlin');
            ASSERT again.added + again.changed = 0, format('file %s of %s changed rows again', place, places);
        END LOOP;
        results := results || (pg_temp.usage() || ' ' || pg_temp.runs(expression));
        tables := tables || pg_temp.runs('job');
    END LOOP;
    ASSERT tables[1] = ALL (tables), format('the rows depend on the order: %s', tables);
    RETURN (SELECT string_agg(DISTINCT r, ' OR ') FROM unnest(results) r);
END
$$;

SELECT is(pg_temp.table_outcome('JobID|Submit|Start|End|AllocCPUS|State',
                                '70|2025-05-01T08:00:00|2025-05-01T08:00:00|2025-05-01T09:00:00|2|PREEMPTED',
                                '70|2025-05-01T09:00:00|2025-05-01T10:00:00|2025-05-01T12:00:00|2|COMPLETED'),
          '2: ana=21600', 'each run of a requeued job is charged');
SELECT is(pg_temp.table_outcome('JobID|Cluster|User|Submit', '70|a|bo|1520000000', '70|a|ana|1740823200', '70|b|ana|1740823200'),
          '3: ana=100 ana=100 bo=100', 'an id is used again in other years and clusters');

SELECT is(pg_temp.any_order('(state, last_seen)',
                            pg_temp.completed('JobID|Submit|Start|End|Elapsed|State', '1|100|Unknown|Unknown|00:00:00|PENDING'),
                            pg_temp.completed('JobID|Submit|Start|End|Elapsed|State', '1|100|200|Unknown|09:00:00|RUNNING'),
                            pg_temp.completed('JobID|Submit|Start|End|Elapsed|State', '1|100|200|500|00:05:00|NODE_FAIL')),
          'ana=300 (NODE_FAIL,)', 'the ended row wins');
SELECT is(pg_temp.any_order('state', pg_temp.completed('JobID|End|Elapsed|State', '1|Unknown|00:01:00|RUNNING'),
                            pg_temp.completed('JobID|End|Elapsed|State', '1|Unknown|00:02:00|RUNNING')),
          'ana=120 RUNNING', 'else the one that saw it last');
SELECT is(pg_temp.any_order('(job_id, raw_job_id)', pg_temp.completed('JobID|Submit', '51_3|100', '51_4|100'),
                            pg_temp.completed('JobIDRaw|Submit', '54|100'), pg_temp.completed('JobID|JobIDRaw|Submit', '51_3|54|100')),
          'ana=200 (51_4,51_4) (51_3,54)', 'a run counts once when exports share one of its ids');
SELECT is(pg_temp.any_order('job_id', pg_temp.completed('JobID|JobIDRaw|Submit|Start|End', '51_[3-4]|51|100|Unknown|Unknown'),
                            pg_temp.completed('JobID|JobIDRaw|Submit', '51_3|52|100', '51_4|51|100')),
          'ana=200 51_4 51_3', 'the last task of an array takes over its row');
SELECT is(pg_temp.any_order('extract(epoch FROM submit_time)::int', pg_temp.completed('JobID|Start|End', '70|Unknown|Unknown'),
                            pg_temp.completed('JobID|Start|End', '70|200|300', '70|500|600'),
                            pg_temp.completed('JobID|Submit|Start|End', '70|300|500|600')),
          'ana=200 200 300', 'without Submit, a run is known by its start');
SELECT is(pg_temp.any_order('(qos, alloc_tres, max_rss)', pg_temp.completed('JobID|QOS|AllocTRES', '1|high|billing=9,cpu=2'),
                            pg_temp.completed('JobID|NCPUS|MaxRSS', '1|2|', '1.0|2|1K')),
          'ana=900 (high,"billing=9,cpu=2",1024)', 'what one export lacks is kept from the other');

-- In Berlin, 02:10 on that day was both 00:10 and 01:10 UTC.
SELECT is(pg_temp.any_order('(submit_time::time, start_time::time, guessed)',
                            pg_temp.completed('JobID|Submit|Start|End|Elapsed', '1|2025-10-26T02:10:00|2025-10-26T02:20:00|2025-10-26T02:30:00|00:10:00'),
                            pg_temp.completed('JobID|Submit|Start|End|Elapsed', '1|2025-10-26T02:10:00|2025-10-26T02:20:00|Unknown|00:01:00'),
                            pg_temp.completed('JobID|Submit|Start|End', format('1|%s|%s|%s', submit, start, start + 600))),
          format('ana=600 (%s,%s,0)', to_timestamp(submit)::time, to_timestamp(start)::time), 'a run in the repeated hour is one run')
FROM (VALUES (1761437400, 1761438000), (1761437400, 1761441600), (1761441000, 1761441600)) t (submit, start);
SELECT is(pg_temp.outcome(pg_temp.completed('JobID|Submit|Start|End|Elapsed',
                                            '1|2025-10-26T02:40:00|2025-10-26T02:40:00|2025-10-26T02:41:00|00:01:00',
                                            '2|2025-10-26T02:10:00|2025-10-26T02:15:00|2025-10-26T02:16:00|00:01:00',
                                            '3|2025-10-26T02:50:00|2025-10-26T02:50:00|2025-10-26T02:51:00|00:01:00'), 'Europe/Berlin')
          || ' ' || pg_temp.runs('start_time::time'), '3: ana=180 00:40:00 01:15:00 01:50:00', 'the order of the jobs shows where the clock went back');
SELECT is(pg_temp.any_order('start_time::time', pg_temp.completed('JobID|Submit|Start|End|Elapsed', '1|3/14/2025 9:59|3/14/2025 10:00|3/14/2025 10:02|0:01:40'),
                            pg_temp.completed('JobID|Submit|Start|End', '1|2025-03-14T09:59:07|2025-03-14T10:00:30|2025-03-14T10:02:10')),
          'ana=100 09:00:30', 'a run whose seconds a spreadsheet has dropped is one run too');

SELECT is(pg_temp.table_outcome('JobID|Start|End', '1|100|300'), '1: ana=200', 'an ended run');
SELECT alike((pg_temp.load(pg_temp.completed('JobID|Start|End', '1|100|200'))).problems[1], 'line 2: job 1 has already ended otherwise%--force%',
             'is not shortened in silence');
SELECT is(changed || ' ' || pg_temp.usage(), '1 ana=100', 'but can be by force') FROM fairshare_load(pg_temp.completed('JobID|Start|End', '1|100|200'), force => true);

SELECT pg_temp.table_outcome('JobID|End|Elapsed', '1|Unknown|00:01:00') AS open \gset
UPDATE fairshare.job SET lost = true;
SELECT is((pg_temp.load(pg_temp.completed('JobID|End|Elapsed', '1|Unknown|00:09:00'))).changed, 0::bigint, 'a lost run does not grow');
SELECT FROM pg_temp.load(pg_temp.completed('JobID', '1'));
SELECT is(pg_temp.runs('(lost, end_time - start_time)'), '(f,00:01:40)', 'but it can end');

-- Random runs around the end of summer time, in exports with random columns taken at random times.
-- Once a whole export is among them, the table holds the truth.
SELECT setseed(0.5);
CREATE TEMP TABLE truth AS
SELECT CASE WHEN id % 3 = 0 THEN '900_' || id ELSE id::text END AS job_id, id::text AS raw_job_id, submit,
       submit + wait AS start, submit + wait + length AS stop
FROM (SELECT id, 1761426000 + run * 10000 + (random() * 4000)::int AS submit, (random() * 2000)::int AS wait, 1 + (random() * 3000)::int AS length
      FROM generate_series(1, 40) id, generate_series(0, id % 3) run) r;

CREATE FUNCTION pg_temp.export(taken int, ids int, with_submit boolean, local boolean) RETURNS bytea LANGUAGE sql AS $$
    SELECT pg_temp.completed(VARIADIC 'JobID|JobIDRaw|Submit|Start|End|ElapsedRaw'::text || array_agg(concat_ws('|',
               CASE WHEN ids = 1 THEN raw_job_id ELSE job_id END, CASE WHEN ids = 2 THEN '' ELSE raw_job_id END,
               CASE WHEN with_submit THEN times[1] ELSE '' END, times[2], times[3], greatest(least(stop, taken) - start, 0))))
    FROM truth, LATERAL (SELECT ARRAY(SELECT CASE WHEN t > taken THEN 'Unknown' WHEN local THEN (to_timestamp(t) AT TIME ZONE 'Europe/Berlin')::text ELSE t::text END
                                      FROM unnest(ARRAY[submit, start, stop]) t)) printed (times)
    WHERE submit <= taken
$$;

CREATE FUNCTION pg_temp.errors_after_random_exports() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT pg_temp.forget();
    SELECT pg_temp.load(file, 'Europe/Berlin')
    FROM (SELECT CASE n WHEN 0 THEN pg_temp.export(1761500000, 0, true, false)
                 ELSE pg_temp.export(1761430000 + (random() * 25000)::int, (random() * 2)::int, random() < 0.6, random() < 0.5) END
          FROM generate_series(0, 5) n ORDER BY random()) f (file);
    SELECT concat(j, t)
    FROM fairshare.job j FULL JOIN truth t
        ON (j.job_id, j.raw_job_id, submit_time, start_time, end_time) = (t.job_id, t.raw_job_id, to_timestamp(submit), to_timestamp(start), to_timestamp(stop))
    WHERE j.job_id IS NULL OR t.job_id IS NULL;
$$;
SELECT is_empty('SELECT pg_temp.errors_after_random_exports() FROM generate_series(1, 30)', 'any exports in any order give each run once');

-- More runs than fit one batch, each given twice under different ids.
SELECT pg_temp.forget();
CREATE TEMP TABLE big AS
SELECT pg_temp.completed(VARIADIC 'JobID|JobIDRaw'::text || ARRAY(SELECT format('1_%s|', i) FROM generate_series(1, 10500) i)
                                  || ARRAY(SELECT format('1_%s|%s', i, i) FROM generate_series(1, 10500, 10) i)) AS file;
SELECT is((pg_temp.load(file)).added || ' ' || pg_temp.usage(), '10500 ana=1050000', 'a run is found again in a later batch') FROM big;
CREATE TEMP TABLE places AS SELECT ctid AS place FROM fairshare.job;
SELECT FROM big, pg_temp.load(file);
SELECT is_empty('SELECT ctid FROM fairshare.job EXCEPT TABLE places', 'loading again writes no row');

-- Clusters

SELECT is(pg_temp.table_outcome('JobID', '1'), '1: ana=100', 'a file need not name its cluster');
SELECT is((pg_temp.load(pg_temp.completed('JobID|Cluster', '2|lab'), NULL)).cluster, 'lab', 'a later one does');
SELECT is(pg_temp.runs('cluster') || ' ' || pg_temp.usage(), 'lab lab ana=200', 'and names it for both, as if it had come first');
SELECT results_eq('SELECT name, time_zone, data_through FROM fairshare.cluster', $$VALUES ('lab', 'UTC', to_timestamp(1740823300))$$,
                  'the cluster keeps its zone, and how far its jobs reach');
SELECT is((pg_temp.load(pg_temp.completed('JobID|Start', '3|2025-03-01T10:00:00'), NULL)).cluster, 'lab', 'the only cluster and its zone are the default');
SELECT is((pg_temp.load(pg_temp.completed('JobID|Cluster', '2|LAB'))).cluster, 'lab', 'the case of its name does not count');
SELECT is(cluster, 'other', 'a cluster can be given') FROM fairshare_load(pg_temp.completed('JobID', '1'), 'other');
SELECT throws_ok($$SELECT pg_temp.load(pg_temp.completed('JobID', '1'))$$, '42P08',
                 'the file does not name its cluster, and there are several: lab, other', 'and must be if there are several');
SELECT alike(problems[1], '%names its own cluster, lab, so "other" was not used', 'the name in the file wins')
FROM fairshare_load(pg_temp.completed('JobID|Cluster', '2|lab'), 'other');
SELECT pg_temp.table_outcome('JobID', '1') AS nameless \gset
SELECT FROM fairshare_load(pg_temp.completed('JobID', '1'), 'second');
SELECT is(pg_temp.runs('cluster'), 'default second', 'a name that is only given does not take over other jobs');

-- A run that held nothing, as far as the export says

SELECT is(pg_temp.table_outcome('JobID|AllocTRES', '1|', '2|cpu=2'),
          '2: ana=200; line 2: job 1 ran, but has no AllocTRES or CPU count to be charged for', 'a run without TRES does not stop the load');
SELECT is((pg_temp.load(pg_temp.completed('JobID|AllocTRES', '1|', '2|'))).changed, 0::bigint, 'it changes nothing when it comes again');
SELECT FROM pg_temp.load(pg_temp.completed('JobID|AllocTRES', '1|cpu=1'));
SELECT is(pg_temp.usage(), 'ana=300', 'and another export can complete it');

-- Plain SQL

SELECT pg_temp.forget();
INSERT INTO fairshare.job (job_id, account, user_name, start_time, end_time, alloc_tres)
VALUES ('1', 'lab', 'ana', to_timestamp(1740823200), to_timestamp(1740823300), 'cpu=1');
SELECT is(pg_temp.usage(), 'ana=100', 'an INSERT needs few columns');
SELECT is((pg_temp.load(pg_temp.completed('JobID|Submit', '1|100'))).added, 0::bigint, 'and an export finds its row');

SELECT pg_temp.forget();
INSERT INTO fairshare.job (cluster, job_id, account, user_name) VALUES ('typed', '2', 'lab', 'ana');
SELECT is((pg_temp.load(pg_temp.completed('JobID', '1'))).cluster, 'typed', 'a cluster that only has jobs takes a file without a name');
DELETE FROM fairshare.cluster;
INSERT INTO fairshare.job (job_id, account, user_name) VALUES ('3', 'lab', 'ana');
SELECT is(pg_temp.runs('cluster'), 'typed typed typed', 'and a row without one');

-- The log

UPDATE fairshare.load SET id = id - 20000;
UPDATE fairshare.load_problem SET load_id = load_id - 20000;
SELECT is((pg_temp.load(pg_temp.completed(VARIADIC 'JobID'::text || array_fill('x'::text, '{10050}')))).rejected, 10050::bigint, 'all problems are counted');
SELECT is((SELECT count(*) FROM fairshare.load) || ' ' || count(*), '1 10000', 'the first are kept, and old loads are forgotten') FROM fairshare.load_problem;

SELECT * FROM finish();
ROLLBACK;
