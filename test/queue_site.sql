-- A small site for tests of priority and limits. Its calculations fall on whole five minutes.
SET LOCAL TimeZone = 'UTC';
\set now 2026-03-04T12:00Z

INSERT INTO fairshare.cluster (name, time_zone) VALUES ('hpc', 'UTC');
INSERT INTO fairshare.setting (cluster, name, value)
SELECT 'hpc', * FROM (VALUES
    ('PriorityType', 'priority/multifactor'), ('PriorityDecayHalfLife', '28-0'), ('PriorityCalcPeriod', '5'), ('BOOT_TIME', '1767225600'),
    ('AccountingStorageEnforce', 'limits,safe'), ('PriorityMaxAge', '10-0'), ('PriorityWeightAge', '1000'),
    ('PriorityWeightFairshare', '9000'), ('ClusterCPUs', '1000'), ('ClusterNodes', '10')) s;
INSERT INTO fairshare.partition (cluster, name, priority_job_factor, priority_tier, total_tres)
VALUES ('hpc', 'cpu', 1, 1, 'cpu=800,node=8'), ('hpc', 'gpu', 4, 1, 'cpu=200,node=2,gres/gpu=8');
INSERT INTO fairshare.qos (cluster, name, priority) VALUES ('hpc', 'normal', 1), ('hpc', 'high', 4);
INSERT INTO fairshare.association (cluster, account, user_name, parent_account)
VALUES ('hpc', 'root', NULL, NULL), ('hpc', 'bio', NULL, 'root'), ('hpc', 'chem', NULL, 'root'),
       ('hpc', 'bio', 'ana', NULL), ('hpc', 'bio', 'bo', NULL), ('hpc', 'chem', 'cy', NULL);

CREATE FUNCTION pg_temp.account_of(user_name text) RETURNS text
LANGUAGE sql AS $$ SELECT min(account) FROM fairshare.association WHERE user_name = $1 $$;

-- A run that started so long before the site's "now", and has not ended unless it "lasted".
CREATE FUNCTION pg_temp.run(id text, user_name text, tres text, ago interval, time_limit interval,
                            lasted interval DEFAULT NULL, qos text DEFAULT 'normal') RETURNS void LANGUAGE sql AS $$
    INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, partition, qos, submit_time, start_time, end_time, time_limit, alloc_tres)
    SELECT 'hpc', id, id, pg_temp.account_of(user_name), user_name, 'cpu', qos, start, start, start + lasted, time_limit, tres
    FROM (SELECT timestamptz '2026-03-04T12:00Z' - ago) s(start)
$$;

CREATE FUNCTION pg_temp.pend(id text, user_name text, tres text DEFAULT 'cpu=1,node=1', time_limit interval DEFAULT '1 hour',
                             reason text DEFAULT 'Priority', ago interval DEFAULT '1 day', partition text DEFAULT 'cpu',
                             qos text DEFAULT 'normal') RETURNS void LANGUAGE sql AS $$
    INSERT INTO fairshare.queue (cluster, job_id, account, user_name, partition, qos, state, reason,
                                 submit_time, eligible_time, accrue_time, time_limit, nice, tres, as_of)
    SELECT 'hpc', id, pg_temp.account_of(user_name), user_name, partition, qos, 'PENDING', reason,
           now - ago, now - ago, now - ago, time_limit, 0, tres, now
    FROM (SELECT timestamptz '2026-03-04T12:00Z') s(now)
$$;

CREATE FUNCTION pg_temp.why(id text, what_if text DEFAULT NULL, versus text DEFAULT NULL) RETURNS fairshare.pending_row
LANGUAGE sql AS $$ SELECT * FROM fairshare_why_pending(id, versus, '2026-03-04T12:00Z', what_if => what_if) $$;
