-- The rows of the tree and the policy depend on which snapshots were loaded, never on their order.
BEGIN;
SELECT no_plan();
SET LOCAL client_min_messages = error;
\i test/load_text.sql

CREATE TEMP VIEW stored AS
SELECT cluster, to_jsonb(t) - 'cluster' - 'id' AS row FROM fairshare.association t
UNION ALL SELECT cluster, to_jsonb(t) - 'cluster' FROM fairshare.setting t
UNION ALL SELECT cluster, to_jsonb(t) - 'cluster' FROM fairshare.partition t
UNION ALL SELECT cluster, to_jsonb(t) - 'cluster' FROM fairshare.qos t;

CREATE FUNCTION pg_temp.factors(name text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(format('%s:%s', extract(day FROM valid_from - pg_temp.day(0)), usage_factor), ' ' ORDER BY valid_from)
    FROM fairshare.qos WHERE cluster = $1
$$;

SELECT pg_temp.load('late', E'Name|UsageFactor\nnormal|1\n', day) FROM unnest('{1,3,5}'::int[]) day;
SELECT is(pg_temp.factors('late'), '1:1', 'an unchanged snapshot adds no row');
SELECT pg_temp.load('late', E'Name|UsageFactor\nnormal|2\n', 2);
SELECT is(pg_temp.factors('late'), '1:1 2:2 3:1', 'a late snapshot holds until the next that was seen');

SELECT pg_temp.load('often', E'Name|UsageFactor\nnormal|1\n', day) FROM generate_series(0, 500, 2) day;
SELECT is(count(*), 1::bigint, 'hundreds of sightings are one row') FROM fairshare.snapshot WHERE cluster = 'often';
SELECT is(sum(added + changed), 1.0, 'and only the first writes to the policy') FROM fairshare.load WHERE cluster = 'often';
SELECT pg_temp.load('often', E'Name|UsageFactor\nnormal|2\n', 7);
SELECT is(pg_temp.factors('often'), '0:1 7:2 8:1', 'each of them is remembered');

SELECT pg_temp.load('tie1', E'Name|UsageFactor\nnormal|' || f || E'\n', 1) FROM unnest('{2,3}'::int[]) f;
SELECT pg_temp.load('tie2', E'Name|UsageFactor\nnormal|' || f || E'\n', 1) FROM unnest('{3,2}'::int[]) f;
SELECT is(pg_temp.factors('tie1'), pg_temp.factors('tie2'), 'two snapshots of one moment resolve alike');
SELECT FROM unnest('{2,3}'::int[]) f,
    pg_temp.load('tie' || f - 1, E'Name|UsageFactor\nnormal|' || f || E'\n', 1, force => true);
SELECT is(pg_temp.factors('tie1') || ' ' || pg_temp.factors('tie2'), '1:2 1:3', 'unless one is forced');

INSERT INTO fairshare.qos (cluster, name, usage_factor, grp_jobs, valid_from, valid_until) VALUES
    ('hand', 'normal', 7, 40, pg_temp.day(0), pg_temp.day(9)), ('hand', 'normal', 8, NULL, pg_temp.day(9), 'infinity');
SELECT pg_temp.load('hand', E'Name|UsageFactor\nnormal|1\n', 4);
SELECT is(pg_temp.factors('hand'), '0:7 4:1 9:8', 'rows written by hand hold before a snapshot, and from their own later time');
SELECT is(grp_jobs, 40::bigint, 'and keep what it cannot carry') FROM fairshare.qos WHERE cluster = 'hand' AND usage_factor = 1;

DELETE FROM fairshare.qos WHERE cluster = 'late';
SELECT pg_temp.load('late', E'Name|UsageFactor\nnormal|2\n', 2);
SELECT is(valid_until, 'infinity', 'deleting the rows makes a fresh start') FROM fairshare.qos WHERE cluster = 'late';

-- Random histories, in which two files often share a moment.
CREATE FUNCTION pg_temp.pick(VARIADIC choices text[]) RETURNS text
LANGUAGE sql AS $$ SELECT choices[1 + floor(random() * cardinality(choices))] $$;

CREATE FUNCTION pg_temp.random_file(kind integer) RETURNS text LANGUAGE sql AS $$
    SELECT CASE kind
        WHEN 0 THEN E'Account|User|ParentName|Share\nroot|||1\na||root|1\na|k1||1\na|k2||1\n'
            || pg_temp.pick('', E'a|ana||1\n', E'a|ana||parent\n') || pg_temp.pick('', E'b||a|1\n', E'b||root|1\n')
        WHEN 1 THEN E'Account|User|ParentName|Share|MaxJobs\nroot|||1|\na||root|1|\na|k1||1|\na|k2||1|\n'
            || pg_temp.pick('', E'a|ana||1|4\n', E'a|ana||2|5\n') || pg_temp.pick('', E'b||a|1|6\n')
        WHEN 2 THEN E'Parent - root\nAccount - a\nParent - a\nUser - k1\nUser - k2\n'
            || pg_temp.pick('', E'User - ana:GrpJobs=3\n', E'User - ana:MaxJobs=9\n')
        WHEN 3 THEN E'Account|User|RawShares|RawUsage\nroot|||5\n a||1|5\n  a|k1|1|5\n  a|k2|' || pg_temp.pick('1', '2') || E'|0\n'
        WHEN 4 THEN 'PriorityFlags=' || pg_temp.pick('', 'NO_NORMAL_PART', 'MAX_TRES,NO_NORMAL_QOS')
            || E'\nPartitionName=p Nodes=n1\n' || pg_temp.pick('', E'PartitionName=q MaxTime=60\n', E'NodeName=n1 CPUs=8\n')
        WHEN 5 THEN 'PriorityFlags   = ' || pg_temp.pick('', 'NO_NORMAL_ALL', 'NO_NORMAL_ALL,INCR_ONLY')
            || E'\n' || pg_temp.pick('', E'BOOT_TIME   = 1700000000\n', E'PriorityMaxAge  = 2-00:00:00\n')
        WHEN 6 THEN 'PartitionName=p TotalCPUs=4 TotalNodes=1 PriorityTier=' || pg_temp.pick('1', '2') || E'\n'
            || pg_temp.pick('', E'PartitionName=q TotalCPUs=2 TotalNodes=1\n')
        WHEN 7 THEN E'Name|UsageFactor\nnormal|1\n' || pg_temp.pick('', E'high|2\n', E'high|3\n')
        WHEN 8 THEN E'Name|Priority|GrpJobs\nnormal|0|\n' || pg_temp.pick('', E'high|10|\n', E'high|20|1\n')
    END
$$;

SELECT setseed(0.25);
CREATE TEMP TABLE history AS
SELECT site, n / 2 AS day,
       pg_temp.random_file((CASE site % 3 WHEN 0 THEN random() * 4 WHEN 1 THEN 4 + random() * 3 ELSE 7 + random() * 2 END - 0.5)::int) AS file
FROM generate_series(1, 24) site, generate_series(0, 11) n WHERE random() < 0.7;

CREATE TEMP TABLE shuffled AS
SELECT format('site%s/%s', site, shuffle) AS cluster, day, file,
       CASE shuffle WHEN 1 THEN day WHEN 2 THEN -day ELSE random() END AS position
FROM history, generate_series(1, 4) shuffle;
SELECT count(pg_temp.load(cluster, file, day)) FROM (SELECT * FROM shuffled ORDER BY position OFFSET 0) s;

SELECT cmp_ok(count(*), '>', 800::bigint, 'the histories are not trivial') FROM stored WHERE cluster LIKE 'site%';
SELECT is_empty($$
    SELECT min(cluster), row FROM stored WHERE cluster LIKE 'site%'
    GROUP BY split_part(cluster, '/', 1), row HAVING count(*) <> 4
$$, 'forwards, backwards and shuffled, the rows are the same');

CREATE TEMP TABLE once AS SELECT * FROM stored;
SELECT count(pg_temp.load(cluster, file, day)) FROM shuffled WHERE cluster LIKE '%/3';
SELECT bag_eq('TABLE stored', 'TABLE once', 'loading everything again changes nothing');

SELECT * FROM finish();
ROLLBACK;
