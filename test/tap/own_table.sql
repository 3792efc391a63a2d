-- Ranking users' own tables.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT is_empty('SELECT * FROM fairshare_rank()', 'an empty database gives no rows');

CREATE TABLE job (account text, user_name text, start_time timestamptz, end_time timestamptz, billing float8);
SELECT is_empty($$SELECT * FROM fairshare_rank(jobs => 'job')$$, 'and so does an empty table');
INSERT INTO job VALUES
    ('lab_a', 'ana', NULL, NULL, 1),
    ('lab_a', 'bo', '2026-01-01 00:00', '2026-01-01 00:15', 1),
    ('lab_b', 'cy', '2026-01-01 00:00', '2026-01-01 00:00:50', 2);
CREATE TABLE tree (account text, user_name text, parent_account text, shares text);
INSERT INTO tree VALUES ('lab_a', NULL, 'root', '1'), ('lab_b', '', NULL, '1'), ('lab_a', 'ana', NULL, '1'), ('lab_a', 'bo', 'lab_a', '1'), ('lab_b', 'cy', NULL, '1');

CREATE FUNCTION usage_in(jobs regclass, associations regclass DEFAULT NULL, as_of timestamptz DEFAULT '2026-01-02', what_if text DEFAULT '')
RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(format('%s=%s#%s', coalesce(user_name, account), raw_usage, rank), ' ')
    FROM fairshare_rank(as_of, what_if => 'PriorityDecayHalfLife=0;' || what_if, jobs => jobs, associations => associations));
\set usual 'root=1000# lab_a=900# ana=0#2 bo=900#3 lab_b=100# cy=100#1'

SELECT is(usage_in('job'), :'usual', 'jobs alone give a tree');
SELECT is(usage_in('job', 'tree'), :'usual', 'a tree needs no row for root');

CREATE VIEW unix_job AS SELECT account::varchar(9), user_name::char(9), coalesce(extract(epoch FROM start_time), 0)::int AS start_time,
    coalesce(extract(epoch FROM end_time), 0)::numeric AS end_time, billing::int2 FROM job;
CREATE VIEW local_job AS SELECT account AS "Account", user_name::name, start_time::timestamp, end_time::timestamp, 'cpu=' || billing AS alloc_tres FROM job;
CREATE VIEW text_job AS SELECT account, user_name, coalesce(to_char(start_time, 'YYYY-MM-DD"T"HH24:MI:SS'), 'None') AS start_time,
    coalesce(extract(epoch FROM end_time)::int::text, 'Unknown') AS end_time, billing::text, 'UNLIMITED' AS time_limit FROM job;
SELECT is(usage_in(view::regclass), :'usual', view || ' gives the same') FROM unnest(ARRAY['unix_job', 'local_job', 'text_job']) view;
SELECT is(fairshare.time_from_text(word, 'UTC'), NULL, format('"%s" is no time, as in a file', word))
FROM unnest(ARRAY['', '0', 'n/a', 'NULL', 'NaT', '(null)']) word;

CREATE VIEW both_job AS SELECT *, 'cpu=10' AS alloc_tres, 'p' AS partition, 'q' AS qos, CASE user_name WHEN 'cy' THEN 20 END AS usage_factor FROM job;
INSERT INTO fairshare.qos (cluster, name, usage_factor) VALUES ('default', 'q', 2);
SELECT is(usage_in('both_job'), 'root=3800# lab_a=1800# ana=0#1 bo=1800#2 lab_b=2000# cy=2000#3',
    'billing comes before alloc_tres, and a factor before its QOS''s');
DELETE FROM fairshare.qos;
SELECT alike(usage_in('both_job', what_if => 'PartitionName=p TRESBillingWeights="CPU=3"'), '%bo=27000#%', 'weights from a what-if reprice');

-- Lists of one pattern share a tariff, and any other goes to the parser.
CREATE VIEW tres_job AS
SELECT 'a' AS account, alloc_tres AS user_name, timestamptz '2026-01-01' AS start_time, timestamptz '2026-01-01 00:00:01' AS end_time, alloc_tres
FROM unnest(ARRAY['cpu=2,mem=3G', 'cpu=7,mem=62.57G', 'cpu=7,mem=0.1g', 'cpu=2,mem=3000M', 'cpu=2,mem=3', 'mem=5T,cpu=3', 'cpu=1,cpu=5', ' cpu = 4 , mem=2K ',
    'cpu=1e2', 'cpu=0x10', 'cpu=12345678901234567', 'cpu=3.', 'cpu=.5', 'cpu=2,energy=-2', 'cpu=2,,', 'gres/gpu:a100=2,gres/gpu:h100=1', '']) alloc_tres;
SELECT is_empty($$SELECT user_name FROM fairshare_rank('2026-01-02', jobs => 'tres_job', what_if => 'PriorityDecayHalfLife=0 TRESBillingWeights="CPU=1.5,Mem=0.3G,GRES/gpu=7"')
    WHERE raw_usage <> fairshare_billing(user_name, 'CPU=1.5,Mem=0.3G,GRES/gpu=7') AND depth = 2$$, 'every way to write a TRES list has its exact rate');

CREATE VIEW open_job AS SELECT * FROM (VALUES ('a', 'limited', timestamptz '2026-01-01', NULL::timestamptz, 1, 60),
    ('a', 'unlimited', '2026-01-01', NULL, 1, NULL)) j (account, user_name, start_time, end_time, billing, time_limit);
SELECT alike(usage_in('open_job', as_of => '2026-01-01 01:30'), '% limited=5400#1 unlimited=5400#1', 'a run a little over its limit is ordinary');
SELECT alike(usage_in('open_job', as_of => '2026-01-01 02:01'), '% limited=3600#1 unlimited=7260#2', 'a runaway is charged to its limit');
SELECT alike(usage_in('open_job', as_of => '2027-01-01'), '% unlimited=7776000#2', 'or for 90 days');

CREATE VIEW stray_job AS TABLE job UNION ALL
VALUES ('lab_b', 'gone', timestamptz '2026-01-01', timestamptz '2026-01-01 00:00:07', 1), ('nowhere', 'bo', '2026-01-01', '2026-01-01 00:00:03', 1);
SELECT is(usage_in('stray_job', 'tree'), 'root=1010# lab_a=900# ana=0#2 bo=900#3 lab_b=107# cy=100#1', 'strays go to the nearest known ancestor');

CREATE VIEW old_job AS SELECT 'a' AS account, user_name, start_time, start_time + interval '1 hour' AS end_time, 1 AS billing
FROM (VALUES ('never', NULL), ('oldest', timestamptz '1990-01-01'), ('old', '2018-01-01'), ('less_old', '2019-01-01'), ('new', '2026-01-01')) j (user_name, start_time);
SELECT is(array_agg(user_name || (raw_usage > 0) ORDER BY rank, user_name DESC), '{neverfalse,oldesttrue,oldtrue,less_oldtrue,newtrue}', 'old usage never vanishes, and keeps its order')
FROM fairshare_rank('2026-01-02', what_if => 'PriorityDecayHalfLife=1-0', jobs => 'old_job') WHERE user_name IS NOT NULL;

CREATE VIEW two_clusters AS SELECT *, account AS cluster FROM job;
SELECT results_eq($$SELECT cluster, max(user_count) FROM fairshare_rank(jobs => 'two_clusters') GROUP BY 1 ORDER BY 1$$,
    $$VALUES ('lab_a', 2), ('lab_b', 1)$$, 'a cluster column gives a ranking for each');

CREATE VIEW deep AS
SELECT 'a' || n AS account, NULL AS user_name, CASE n WHEN 1 THEN 'root' ELSE 'a' || n - 1 END AS parent_account, 1 AS shares FROM generate_series(1, 10000) n
UNION ALL VALUES ('a10000', 'u', NULL, 1);
SELECT is((depth, fairshare), (10001, 1::float8), 'a tree of 10,000 levels, with flags ' || flags)
FROM unnest(ARRAY['""', 'DEPTH_OBLIVIOUS']) flags, fairshare_rank(what_if => 'PriorityFlags=' || flags, jobs => 'job', associations => 'deep') WHERE user_name = 'u';

CREATE FUNCTION refuses(change text, message text) RETURNS text LANGUAGE sql
RETURN throws_like(change || $$; SELECT usage_in('job', 'tree')$$, message, message);
SELECT refuses(change, message) FROM (VALUES
    ($$INSERT INTO tree VALUES ('x', NULL, 'y', '1'), ('y', NULL, 'x', '1'), ('z', NULL, 'y', '1')$$, 'cycle in the tree: account "_" is its own ancestor'),
    ($$INSERT INTO tree VALUES ('x', NULL, 'x', '1')$$, 'cycle in the tree: account "x"%'),
    ($$INSERT INTO tree VALUES ('root', NULL, 'lab_a', '1')$$, 'cycle in the tree: account "root" has the parent "lab_a"'),
    ($$INSERT INTO tree VALUES ('x', NULL, 'lost', '1')$$, 'missing parent: account "lost"%'),
    ($$INSERT INTO tree VALUES ('lost', 'di', NULL, '1')$$, 'missing parent: account "lost"%'),
    ($$INSERT INTO tree VALUES ('lab_a', 'bo', NULL, '2')$$, 'duplicate association: user "bo" in account "lab_a"'),
    ($$UPDATE tree SET shares = '-3'$$, '%"-3"'),
    ($$UPDATE tree SET shares = 'NaN'$$, '%"NaN"'),
    ($$UPDATE tree SET shares = NULL WHERE user_name = 'bo'$$, 'shares are missing for user "bo"'),
    ($$UPDATE job SET billing = -4$$, 'billing must be %not -4'),
    ($$UPDATE job SET billing = 'NaN'$$, 'billing must be %not NaN'),
    ($$UPDATE job SET billing = NULL$$, '%neither billing nor alloc_tres'),
    ($$UPDATE job SET end_time = '2025-05-05'$$, 'end_time 2025-05-05 00:00:00+00 is before start_time 2026-01-01 00:00:00+00'),
    ($$ALTER TABLE job RENAME end_time TO finish$$, '%job has no column "end_time"'),
    ($$ALTER TABLE job RENAME billing TO cpus$$, '%job has neither a column "billing" nor "alloc_tres"'),
    ($$ALTER TABLE tree RENAME shares TO share$$, '%tree has no column "shares"')) t (change, message);

SELECT fairshare_attach('site', 'job', 'tree');
SELECT results_eq($$SELECT * FROM fairshare_rank('2026-01-02')$$, $$SELECT * FROM fairshare_rank('2026-01-02', 'site', NULL, 'job', 'tree')$$,
    'attached tables are the cluster''s source');
UPDATE job SET billing = 100 WHERE user_name = 'cy';
SELECT is(rank, 3, 'nothing was copied') FROM fairshare_rank('2026-01-02') WHERE user_name = 'cy';
SELECT throws_like($$SELECT fairshare_attach('other', 'tree')$$, '%tree has no column "start_time"', 'a wrong table is refused when it is attached');
SELECT throws_like($$DROP TABLE tree CASCADE; SELECT * FROM fairshare_rank()$$, 'table %tree, which is attached to cluster "site", does not exist');
SELECT throws_like($$SELECT * FROM fairshare_rank(cluster => 'sight')$$, 'unknown cluster "sight"');
SELECT fairshare_attach('site');
SELECT is_empty('SELECT * FROM fairshare_rank()', 'attaching nothing detaches');

SELECT * FROM finish();
ROLLBACK;
