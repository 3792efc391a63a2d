-- What holds for every replay, on seeded random sites with unequal nodes, overlapping partitions, limits and closures.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';
SET client_min_messages = error;
SET jit = off;

CREATE FUNCTION one_of(VARIADIC choices anycompatiblearray) RETURNS anycompatible LANGUAGE sql AS $$
    SELECT choices[1 + floor(random() * cardinality(choices))]
$$;
CREATE FUNCTION at(seconds float8) RETURNS timestamptz RETURN timestamptz '2026-01-01' + floor(seconds) * interval '1s';

CREATE TABLE request (job_id text, user_name text, account text, partition text, nodes int, cpus int, memory int, gpus int,
    eligible timestamptz, run interval, time_limit interval);
CREATE TABLE started (job_id text, start_time timestamptz, end_time timestamptz, nodes text[], raw_usage float8, fairshare float8);

-- With over 64 nodes, a set of them has several words.
CREATE PROCEDURE make_site(seed float8, node_count int, job_count int) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(seed);
    TRUNCATE request;
    DELETE FROM fairshare.job; DELETE FROM fairshare.node; DELETE FROM fairshare.partition; DELETE FROM fairshare.setting;
    DELETE FROM fairshare.qos; DELETE FROM fairshare.association; DELETE FROM fairshare.reservation; DELETE FROM fairshare.node_outage;

    INSERT INTO fairshare.setting (cluster, name, value) VALUES
        ('c', 'PriorityType', 'priority/multifactor'), ('c', 'PriorityCalcPeriod', '5'), ('c', 'AccountingStorageEnforce', 'limits'),
        ('c', 'PriorityDecayHalfLife', one_of('120', '1-0', '0')), ('c', 'PriorityFlags', one_of('', '', 'NO_FAIR_TREE', 'INCR_ONLY')),
        ('c', 'PriorityWeightFairshare', '10000'), ('c', 'PriorityWeightAge', one_of('0', '20000')),
        ('c', 'PriorityWeightJobSize', one_of('0', '5000')), ('c', 'SLURM_VERSION', one_of('22.05.8', '24.11.5')),
        ('c', 'SchedulerParameters', one_of('', '', 'bf_window=120,bf_resolution=600', 'bf_max_job_test=20,bf_max_job_user=4',
                                            'bf_window_linear=300,default_queue_depth=5', 'bf_max_job_start=2,bf_min_age_reserve=600'));
    INSERT INTO fairshare.node (cluster, name, cpus, memory, gres, weight)
    SELECT 'c', 'n' || i, one_of(8, 8, 16), one_of(16000, 32000), CASE WHEN i % 4 = 0 THEN 'gres/gpu=2' END, one_of(1, 1, 2)
    FROM generate_series(1, node_count) i;
    INSERT INTO fairshare.partition (cluster, name, nodes, priority_tier, over_subscribe) VALUES
        ('c', 'all', 'ALL', 1, NULL), ('c', 'half', format('n[1-%s]', node_count / 2), one_of(1, 2), one_of('NO', 'EXCLUSIVE'));
    INSERT INTO fairshare.qos (cluster, name, max_jobs_per_user) VALUES ('c', 'normal', node_count / 3);
    INSERT INTO fairshare.association (cluster, account, parent_account, shares, grp_tres)
    SELECT 'c', 'a' || i, 'root', 1 + i, CASE WHEN i = 0 THEN 'cpu=' || node_count * 3 END FROM generate_series(0, 2) i;
    -- Users who join late give the replay new versions of the tree.
    INSERT INTO fairshare.association (cluster, account, user_name, valid_from)
    SELECT 'c', 'a' || i % 3, 'u' || i, CASE WHEN i > 11 THEN at(random() * 20000) ELSE '-infinity' END FROM generate_series(0, 14) i;
    INSERT INTO fairshare.reservation (cluster, name, start_time, end_time, nodes) VALUES ('c', 'r', at(9000), at(12000), 'n[2-3]');
    INSERT INTO fairshare.node_outage (cluster, node, start_time, end_time) VALUES ('c', 'n1', at(3000), at(8000));

    INSERT INTO request
    SELECT i, 'u' || u, 'a' || u % 3, one_of('all', 'all', 'half'), one_of(1, 1, 1, 1, 2, 1 + node_count / 6), one_of(1, 2, 3, 4, 8),
           one_of(1000, 4000, 15000), one_of(0, 0, 0, 0, 0, 0, 0, 1), at(random() * 14400), run * interval '1s',
           ceil(run * (1 + 3 * random()) / 60 + 1) * interval '1 min'
    FROM (SELECT i, floor(random() * 12)::int AS u, floor(random() ^ 2 * 9000) AS run FROM generate_series(1, job_count) i) s;
    INSERT INTO fairshare.job (cluster, job_id, account, user_name, partition, qos, submit_time, eligible_time, start_time, end_time,
        time_limit, alloc_tres)
    SELECT 'c', job_id, account, user_name, partition, 'normal', eligible, eligible, eligible, eligible + run, time_limit,
           format('cpu=%s,mem=%sM,node=%s,gres/gpu=%s', cpus * nodes, memory * nodes, nodes, gpus * nodes)
    FROM request;
END
$$;

CREATE VIEW placed AS SELECT s.start_time, s.end_time, s.nodes AS node_names, r.* FROM started s JOIN request r USING (job_id);
CREATE VIEW step AS SELECT p.*, t, sign FROM placed p, LATERAL (VALUES (start_time, 1), (end_time, -1)) v (t, sign);

CREATE FUNCTION check_site(seed float8, node_count int, job_count int) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    site text := format('seed %s, %s nodes: ', seed, node_count);
BEGIN
    CALL make_site(seed, node_count, job_count);
    TRUNCATE started;
    INSERT INTO started SELECT * FROM fairshare.replay_starts();
    RETURN NEXT ok(count(*) > job_count * 0.8 AND count(*) FILTER (WHERE start_time > eligible + '10 min') > job_count * 0.2,
                   site || 'most jobs start, and many wait') FROM placed;
    RETURN NEXT bag_eq('SELECT * FROM fairshare.replay_starts(plain => true)', 'TABLE started', site || 'the plain path agrees');
    RETURN NEXT is_empty($q$
        SELECT job_id FROM placed WHERE start_time < eligible OR end_time - start_time <> run OR cardinality(node_names) <> nodes
    $q$, site || 'each job starts once it is eligible, and runs as it did');
    RETURN NEXT is_empty($q$
        SELECT * FROM (
            SELECT name, sum(sign * cpus) OVER w AS cpus, sum(sign * memory) OVER w AS memory, sum(sign * gpus) OVER w AS gpus
            FROM step, unnest(node_names) name WINDOW w AS (PARTITION BY name ORDER BY t)) used
        JOIN fairshare.node n USING (name)
        WHERE used.cpus > n.cpus OR used.memory > n.memory OR gpus > CASE WHEN gres IS NULL THEN 0 ELSE 2 END
    $q$, site || 'no node is exceeded');
    RETURN NEXT is_empty(format($q$
        SELECT * FROM (SELECT account, sum(sign) OVER (PARTITION BY user_name ORDER BY t) AS jobs,
                              sum(sign * cpus * nodes) OVER (PARTITION BY account ORDER BY t) AS cpus FROM step) used
        WHERE jobs > %s OR account = 'a0' AND cpus > %s
    $q$, node_count / 3, node_count * 3), site || 'no limit is exceeded');
    RETURN NEXT is_empty($q$
        SELECT job_id FROM placed
        WHERE node_names && '{n2,n3}' AND start_time < at(12000) AND end_time > at(9000)
           OR 'n1' = ANY (node_names) AND start_time >= at(3000) AND start_time < at(8000)
    $q$, site || 'no job uses a node that is reserved or down');

    DELETE FROM fairshare.node;
    RETURN NEXT bag_eq($q$SELECT * FROM fairshare.replay_starts('ClusterCPUs=60', plain => true)$q$,
                       $q$SELECT * FROM fairshare.replay_starts('ClusterCPUs=60')$q$, site || 'the plain path agrees in a pool');
    RETURN NEXT is_empty($q$
        SELECT * FROM (SELECT sum(sign * cpus * request.nodes) OVER (ORDER BY t) AS cpus
                       FROM fairshare.replay_starts('ClusterCPUs=60') JOIN request USING (job_id),
                            LATERAL (VALUES (start_time, 1), (end_time, -1)) v (t, sign)) used WHERE cpus > 60
    $q$, site || 'no pool is exceeded');

    DELETE FROM fairshare.job WHERE job_id NOT IN (SELECT job_id FROM started);
    UPDATE fairshare.job j SET start_time = s.start_time, end_time = s.end_time FROM started s WHERE s.job_id = j.job_id;
    RETURN NEXT is_empty($q$
        SELECT s.job_id FROM ((SELECT * FROM started ORDER BY start_time DESC LIMIT 3) UNION (SELECT * FROM started WHERE job_id LIKE '%07')) s
        JOIN request USING (job_id), fairshare_rank(s.start_time) r
        WHERE r.user_name = request.user_name AND (abs(r.raw_usage - s.raw_usage) > 1e-9 * r.raw_usage OR abs(r.fairshare - s.fairshare) > 1e-9)
    $q$, site || 'usage and factors are those of fairshare_rank() over the replayed runs');
END
$$;

SELECT check_site(seed / 100.0, 8, 150) FROM generate_series(1, 8) seed;
SELECT check_site(seed / 100.0, 140, 900) FROM generate_series(11, 13) seed;

SELECT * FROM finish();
ROLLBACK;
