-- sshare: as the comparison, alone, and adopted. Resets.
BEGIN;
SELECT no_plan();
\i test/load_text.sql

CREATE FUNCTION pg_temp.balances(cluster text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(concat(account, '/' || user_name, '@' || partition, '=', raw_usage, ' (' || tres_minutes || ')'),
                      ' ' ORDER BY at, account, user_name NULLS FIRST, partition NULLS FIRST)
    FROM fairshare.balance b WHERE b.cluster = $1
$$;

SELECT pg_temp.load('layout', $$
Account|User|RawShares|FairShare|LevelFS
root||||
 arts||1||inf
  music||1||inf
   music|ana|parent|1.000000|
$$);
SELECT is(pg_temp.tree('layout'), 'arts<root=1 music<arts=1 music/ana=parent root=1', 'indentation is the tree');
SELECT results_eq('SELECT fairshare, level_fs FROM fairshare.reported_share ORDER BY line',
    $$VALUES (NULL::float8, NULL::float8), (NULL, 'Infinity'), (NULL, 'Infinity'), (1, NULL)$$, 'blank is not 0, and inf is infinite');

SELECT is(problems, ARRAY['line 7: Account "astrophys+" is cut short; run sshare with -P'], 'a cut name is reported')
FROM pg_temp.load('old', $$
    Account   User Raw Shares   Raw Usage Effectv Usage
----------- ------ ---------- ----------- -------------
root                                   30      1.000000
 arts                       1          30      1.000000
  arts         ana          2          10      0.333333
  arts         ana          4          20      0.666667
 astrophys+                 5           0      0.000000
  astrophy+     bo          1           0      0.000000
$$);
SELECT is(pg_temp.tree('old'), 'arts<root=1 arts/ana@(1)=2 arts/ana@(2)=4 astrophys+<root=5 astrophys+/bo=1 root=1',
    'older headers; a user''s partitions are not merged');

\set sshare 'Account|User|Partition|RawShares|RawUsage\nroot||||1000\n lab_a|||1|900\n  lab_a|ana||1|0\n  lab_a|bo|gpu|1|900\n lab_b|||1|100\n  lab_b|cy||1|100\n'
\set tres 'Account|User|Partition|GrpTRESRaw\nroot|||cpu=16\n lab_a|||cpu=15\n  lab_a|bo|gpu|cpu=15\n'
\set assoc 'Account|User|Partition|ParentName|Share\nlab_a|||root|7\nlab_a|ana|||1\nlab_a|bo|gpu||1\nlab_b|||root|1\nlab_b|cy|||1\n'
\set jobs 'JobID|Account|User|Start|End|AllocTRES\n1|lab_b|cy|2026-01-01T00:00:00|2026-01-01T01:00:00|cpu=1\n'
\set opening 'lab_a=900 (cpu=15) lab_a/ana=0 lab_a/bo@gpu=900 (cpu=15) lab_b=100 lab_b/cy=100 root=1000 (cpu=16)'

SELECT pg_temp.load('alone', :'sshare', 5), pg_temp.load('alone', :'tres', 5);
SELECT pg_temp.load('reversed', :'tres', 5), pg_temp.load('reversed', :'sshare', 5);
SELECT is(pg_temp.balances(c), :'opening', 'sshare gives an opening balance, ' || c) FROM unnest('{alone,reversed}'::text[]) c;

SELECT pg_temp.load('json', $${"shares": {"shares": [
 {"name": "root", "parent": "", "type": ["ASSOCIATION"], "shares": {"set": false}, "usage": 90, "usage_normalized": 4294967294},
 {"name": "ana", "parent": "root", "partition": "", "type": ["USER"], "shares": {"set": true, "number": 3}, "usage": 90,
  "fairshare": {"factor": {"set": true, "number": 0.5}, "level": 0.75}, "tres": {"usage": [{"name": "cpu", "value": 119}]}},
 {"name": "bo", "parent": "root", "type": ["USER"], "shares": 1, "usage": 0, "fairshare": {"factor": 1.0, "level": Infinity}},
 {"name": "cy", "parent": "root", "type": ["USER"], "shares": 1, "usage": 0, "fairshare": {"factor": 1.0, "level": "Infinity"}}
]}}$$);
SELECT is(pg_temp.tree('json') || ', ' || pg_temp.balances('json'),
    'root=1 root/ana=3 root/bo=1 root/cy=1, root=90 root/ana=90 (cpu=1) root/bo=0 root/cy=0', 'JSON');
SELECT is(array_agg(level_fs ORDER BY line), '{NULL,0.75,Infinity,Infinity}', 'with Infinity bare or quoted')
FROM fairshare.reported_share WHERE cluster = 'json';

SELECT pg_temp.load('tree first', :'assoc', 9), pg_temp.load('tree first', :'sshare', 5);
SELECT pg_temp.load('tree last', :'sshare', 5), pg_temp.load('tree last', :'assoc', 9);
SELECT pg_temp.load('jobs first', :'jobs', 9), pg_temp.load('jobs first', :'sshare', 5);
SELECT pg_temp.load('jobs last', :'sshare', 5), pg_temp.load('jobs last', :'jobs', 9);
SELECT is(pg_temp.balances(c), NULL, 'no balance with ' || c) FROM unnest('{tree first,tree last,jobs first,jobs last}'::text[]) c;
SELECT is(array_agg(DISTINCT valid_from), ARRAY[pg_temp.day(9)], 'a real tree leaves nothing of sshare''s')
FROM fairshare.association WHERE cluster LIKE 'tree %';
SELECT is(pg_temp.tree(c), pg_temp.tree('alone'), 'sshare is still the best tree with ' || c) FROM unnest('{jobs first,jobs last}'::text[]) c;

SELECT pg_temp.load('tree last', replace(:'sshare', '900', '800'), 4);
SELECT is(max(raw_usage), 900::float8, 'an older sshare does not replace a newer') FROM fairshare.reported_share
WHERE cluster = 'tree last' AND user_name = 'bo';

SELECT is(warnings, 1::bigint, 'rows of users alone are no tree') FROM pg_temp.load('mine', E'Account|User|RawShares|RawUsage\narts|ana|1|5\n');
SELECT is(rejected, 1::bigint, 'a user under a foreign account is reported')
FROM pg_temp.load('foreign', E'Account|User|RawShares\nroot||\n a||1\n  b|ana|1\n');
SELECT pg_temp.refuses(E'Account|User|RawShares|RawUsage\n', '%no rows%', 'an empty sshare');
SELECT pg_temp.refuses(E'Account|User|RawShares|RawUsage\nroot|||5\n a||1\n', '%no RawUsage%', 'a cut row');
SELECT pg_temp.refuses(:'sshare' || :'sshare', '%second tree%', 'two in one file');

SELECT results_eq($$SELECT user_name, round(fairshare::numeric, 6) FROM fairshare_rank(pg_temp.day(5), 'alone') WHERE user_name IS NOT NULL ORDER BY 1$$,
    $$VALUES ('ana', 0.666667), ('bo', 0.333333), ('cy', 1)$$, 'sshare alone can be ranked');
SELECT is(fairshare, 1::float8, 'also with other shares')
FROM fairshare_rank(pg_temp.day(5), 'alone', 'Account=lab_a Fairshare=100') WHERE user_name = 'ana';

SELECT pg_temp.load('tree first', :'tres', 5), pg_temp.load('tree first', :'jobs', 9);
SELECT is(fairshare_adopt('tree first'), 6::bigint, 'adopt counts its balances') FROM generate_series(1, 2);
SELECT is(pg_temp.balances('tree first'), :'opening', 'and writes them once, with the TRES counters');
SELECT is(raw_usage, 100::float8, 'they replace what the jobs give') FROM fairshare_rank(pg_temp.day(5), 'tree first') WHERE user_name = 'cy';
SELECT fairshare_adopt('reversed'), pg_temp.load('reversed', :'jobs', 9);
SELECT is(pg_temp.balances('reversed'), :'opening', 'an adopted balance stays when jobs arrive');

SELECT pg_temp.load('tree last', E'Account|User|RawShares|RawUsage\nroot|||9\n lab_a||1|9\n  lab_a|bo|1|9\n'), fairshare_adopt('tree last');
SELECT is(pg_temp.balances('tree last'), 'lab_a=9 lab_a/bo@gpu=9 root=9', 'a user''s only partition is clear without -m');
SELECT pg_temp.load('tree last', E'Account|User|RawShares|RawUsage\nroot|||9\n lab_a||1|9\n  lab_a|bo|1|4\n  lab_a|bo|1|5\n');
SELECT throws_like($$SELECT fairshare_adopt('tree last')$$, '%which association%user "bo"%', 'two are not');
SELECT throws_like($$SELECT fairshare_adopt('layout')$$, '%no sshare with RawUsage%', 'adopt needs usage');

SELECT is(fairshare_reset_usage('arts', 'ana', pg_temp.day(200), 'old'), 2::bigint, 'a reset covers each partition of a user');
SELECT fairshare_reset_usage(user_name => 'bo', at => pg_temp.day(6), cluster => 'alone');
SELECT is(array_agg(account || '/' || coalesce(user_name, '')), '{root/,lab_b/,lab_b/cy}', 'its ancestors lose what the user had')
FROM fairshare_rank(pg_temp.day(6), 'alone') WHERE raw_usage > 1e-6;
SELECT fairshare_reset_usage('lab_b', at => pg_temp.day(6), cluster => 'reversed');
SELECT is(array_agg(account || '/' || coalesce(user_name, '')), '{root/,lab_a/,lab_a/bo}', 'on an account it clears what lies below')
FROM fairshare_rank(pg_temp.day(6), 'reversed') WHERE raw_usage > 1e-6;
SELECT fairshare_reset_usage('root', at => pg_temp.day(7), cluster => 'reversed');
SELECT is(max(raw_usage), 0::float8, 'on root, everything') FROM fairshare_rank(pg_temp.day(7), 'reversed');
SELECT throws_like($$SELECT fairshare_reset_usage('lab_b', 'ana', cluster => 'alone')$$, '%no user "ana" in account "lab_b"%', 'an unknown user');
SELECT throws_like($$SELECT fairshare_reset_usage('nobody', cluster => 'alone')$$, '%no account "nobody"%', 'an unknown account');
SELECT throws_like($$SELECT fairshare_reset_usage(cluster => 'alone')$$, '%needs an account%', 'no name at all');
SELECT throws_ok($$SELECT fairshare_reset_usage('root')$$, NULL, NULL, 'no cluster, when there are several');

SELECT * FROM finish();
ROLLBACK;
