-- The tree, from sacctmgr and slurmrestd.
BEGIN;
SELECT no_plan();
\i test/load_text.sql

\set expected 'arts<root=30 music<arts=parent music/ana=1 music/ana@gpu=4 music/bo=parent root=1'

SELECT pg_temp.load('plain', $$
share|USER|Par Name|Def QOS|Account|Partition|
1||||root||
30||root||arts||
parent||arts||music||
1|ana||normal|music||
4|ana|||music|gpu|
parent|bo|||music||
$$);
SELECT is(pg_temp.tree('plain'), :'expected', 'columns in any order and case');

SELECT pg_temp.load('indented', $$
Account|User|Partition|Share
root|||1
 arts|||30
  music|||parent
   music|ana||1
   music|ana|gpu|4
   music|bo||parent
$$);
SELECT is(pg_temp.tree('indented'), :'expected', 'indentation gives the parents');

SELECT pg_temp.load('fixed', $$
Account                    User  Partition     Share        QOS
-------------------- ---------- ---------- --------- ----------
root                                               1 high,norm+
 arts                                             30 high,norm+
  music                                       parent high,norm+
   music                    ana                    1     normal
   music                    ana        gpu         4     normal
   music                     bo               parent     normal
$$);
SELECT is(pg_temp.tree('fixed'), :'expected', 'fixed width');

SELECT pg_temp.load(NULL, $$
# A comment
QOS - 'high':Description='it's: fast':Priority=100:UsageFactor=2.000000:MaxTRESPerUser=gres/gpu:a100=2,cpu=8:Flags='NoDecay'
Cluster - 'dump':Fairshare=1:QOS='high,normal'
Parent - 'root'
Account - 'arts':Description='arts: all':Fairshare=30:GrpTRESMins=gres/gpu:a100=5,billing=600:GrpJobs=7
parent - arts
account - music : FairShare=parent   # by hand
Parent - 'music'
User - 'ana':DefaultAccount='music':MaxJobs=0
User - 'ana':Partition='gpu':Fairshare=4:Priority=10
User - 'bo':Fairshare=2147483647:MaxJobs=-1
$$);
SELECT is(pg_temp.tree('dump'), :'expected', 'a dump, printed or written by hand');
SELECT results_eq($$SELECT grp_tres_mins, grp_jobs FROM fairshare.association WHERE cluster = 'dump' AND account = 'arts'$$,
    $$VALUES ('gres/gpu:a100=5,billing=600', 7::bigint)$$, 'a type of TRES may hold a colon');
SELECT is(array_agg(max_jobs ORDER BY user_name), '{0,NULL}', '0 is a limit, and -1 is none')
FROM fairshare.association WHERE cluster = 'dump' AND user_name IS NOT NULL AND partition IS NULL;
SELECT results_eq($$SELECT name, usage_factor, priority, flags, max_tres_per_user FROM fairshare.qos WHERE cluster = 'dump'$$,
    $$VALUES ('high', 2::float8, 100::bigint, 'NoDecay', 'gres/gpu:a100=2,cpu=8')$$, 'the QOS lines of a dump');

SELECT pg_temp.load(NULL, $${"associations": [
 {"cluster": "rest", "account": "root", "user": "", "parent_account": "", "shares_raw": 1},
 {"cluster": "rest", "account": "arts", "user": "", "parent_account": "root", "shares_raw": 30,
  "priority": {"set": false, "infinite": true, "number": 0},
  "max": {"jobs": {"per": {"count": {"set": true, "infinite": false, "number": 7}}, "active": 4294967295},
          "tres": {"group": {"minutes": [{"type": "gres", "name": "gpu", "count": 5}]}}}},
 {"cluster": "rest", "account": "music", "parent_account": "arts", "shares_raw": 2147483647},
 {"cluster": "rest", "account": "music", "user": "ana", "partition": "", "shares_raw": 1},
 {"cluster": "rest", "account": "music", "user": "ana", "partition": "gpu", "shares_raw": 4},
 {"cluster": "rest", "account": "music", "user": "bo", "shares_raw": 2147483647},
 {"cluster": "rest", "account": "music", "user": "gone", "shares_raw": 1, "flags": ["DELETED"]}]}$$);
SELECT is(pg_temp.tree('rest'), :'expected', 'JSON');
SELECT results_eq($$SELECT grp_tres_mins, grp_jobs, max_jobs, priority FROM fairshare.association WHERE cluster = 'rest' AND account = 'arts'$$,
    $$VALUES ('gres/gpu=5', 7::bigint, NULL::bigint, NULL::bigint)$$, 'its limits');

SELECT pg_temp.load(NULL, $$
Cluster|Account|User|ParentName|Share
east|root|||1
west|root|||1
east|a||root|2
west|a||root|3
$$);
SELECT is(pg_temp.tree('east') || ', ' || pg_temp.tree('west'), 'a<root=2 root=1, a<root=3 root=1', 'each cluster has its own tree');

SELECT pg_temp.load('dump', E'Account|User|Partition|ParentName|Share\narts|||root|31\nmusic|||arts|1\nmusic|ana|||1\nmusic|bo|||1\n');
SELECT results_eq($$SELECT shares, grp_jobs FROM fairshare.association WHERE cluster = 'dump' AND account = 'arts' ORDER BY valid_from$$,
    $$VALUES (30::bigint, 7::bigint), (31, 7)$$, 'a change starts a row, and a column that is not exported stays');
SELECT is(count(*), 1::bigint, 'the other rows go on') FROM fairshare.association WHERE cluster = 'dump' AND account = 'root';

\set header 'Account|User|ParentName|Share\nroot|||1\n'
SELECT pg_temp.load('refusing', :'header' || E'a||root|1\na|u1||1\na|u2||1\na|u3||1\n');
SELECT pg_temp.refuses(:'header' || E'a||b|1\nb||a|1\n', '%cycle%account "a"%', 'a cycle');
SELECT pg_temp.refuses(:'header' || E'a||a|1\n', '%cycle%account "a"%', 'an account under itself');
SELECT pg_temp.refuses(:'header' || E'a||nowhere|1\n', '%account "a" on line 3%no account "nowhere"', 'a missing parent');
SELECT pg_temp.refuses(:'header' || E'a|ana||1\n', '%user "ana"%no account "a"', 'a missing account');
SELECT pg_temp.refuses(:'header' || E'a|||1\n', 'account "a" on line 3 has no parent', 'a second root');
SELECT pg_temp.refuses(:'header' || E'root|ana||1\nroot|ana||2\n', 'duplicate%user "ana"%lines 3 and 4', 'a duplicate');
SELECT pg_temp.refuses(:'header' || E'root|ana||' || shares || E'\n', '%"' || shares || '"%', 'shares of ' || shares)
FROM unnest('{-3,NaN,1.5,2.000,N/A,many,4294967296}'::text[]) shares;
SELECT pg_temp.refuses(E'Account|User|ParentName|Share\n', '%empty%', 'a header alone');
SELECT pg_temp.refuses('{"associations": []}', '%empty%', 'an empty list');
SELECT pg_temp.refuses(E'Cluster - refusing\n', '%empty%', 'a dump that ends after its first line');
SELECT pg_temp.refuses(E'Parent - root\nUser - ''an', '%quote%', 'a dump that ends in a name');
SELECT pg_temp.refuses(:'header' || E'a||root|1\na|u1', '%field%', 'a table that ends in a row');
SELECT pg_temp.refuses(:'header' || E'a||root|1\na|u1||', '%ends in the middle%Share', 'or before its last value');
SELECT alike(problems[1], '%Share is blank%', 'a blank share elsewhere gets a warning')
FROM fairshare_load(convert_to(:'header' || E'a||root|\n', 'UTF8'), 'blank');
SELECT pg_temp.refuses(E'Account|User|Share\nroot||1\na||1\nb||1\n', '%no ParentName%', 'accounts without their parents');
SELECT pg_temp.refuses(E'   Account  User Share\n---------- ----- -----\n      root           1\n         a           1\n        bb           1\n',
    '%no ParentName%', 'names aligned to the right are no tree');
SELECT pg_temp.refuses(E'User|DefaultAccount|Account\nana|a|a\n', '%neither a Share nor a ParentName%', 'a list of users');
SELECT pg_temp.refuses(E'   Account  User Par Name\n---------- ----- --------\nastrophys+           root\n', '%"astrophys+" is cut short%', 'a cut name');
SELECT pg_temp.refuses(:'header' || E'a||root|1\na|u1||1\n', '%drops 2 of the 3 users%', 'most users gone');
SELECT is(pg_temp.tree('refusing'), 'a<root=1 a/u1=1 a/u2=1 a/u3=1 root=1', 'none of these changed the tree');
SELECT pg_temp.load('refusing', :'header' || E'a||root|1\na|u1||1\n', force => true);
SELECT is(pg_temp.tree('refusing'), 'a<root=1 a/u1=1 root=1', 'force drops them');

SELECT is(added, 10001::bigint, 'a tree 10,000 levels deep loads')
FROM pg_temp.load('deep', :'header' || E'a1||root|1\n'
                  || (SELECT string_agg(format(E'a%s||a%s|1\n', n, n - 1), '') FROM generate_series(2, 10000) n));

-- More rows than a sort holds in memory, the children before their parents.
CREATE FUNCTION pg_temp.wide(users integer, more text DEFAULT '') RETURNS text LANGUAGE sql AS $$
    SELECT E'Account|User|ParentName|Share\n' || string_agg(format(E'a%s|u%s||%s\n', n % 2, n, n), '')
           || E'a0||a1|1\na1||root|1\n' || more
    FROM generate_series(1, users) n
$$;
SELECT pg_temp.load('wide', pg_temp.wide(12000), 1);
SELECT results_eq($$SELECT added, changed FROM pg_temp.load('wide', pg_temp.wide(9500), 1, force => true)$$,
    'VALUES (0::bigint, 2500::bigint)', 'a wide tree is compared row by row');
SELECT results_eq($$SELECT count(*), count(*) FILTER (WHERE user_name = 'u' || shares) FROM fairshare.association WHERE cluster = 'wide'$$,
    'VALUES (9503::bigint, 9500::bigint)', 'and keeps each row whole');
SELECT pg_temp.refuses(pg_temp.wide(12000, E'a1|u1||5\n'), 'duplicate%lines 2 and 12004', 'a duplicate far from its twin');

SELECT pg_temp.load('wide', E'Name|Priority\nhigh|5\n', 1);
UPDATE fairshare.snapshot SET digest = ~digest WHERE cluster = 'wide';
SELECT results_eq($$SELECT added + changed, warnings FROM pg_temp.load('wide', E'Name|Priority\nhigh|5\n', 2)$$,
    'VALUES (0::bigint, 0::bigint)', 'an unchanged file changes nothing, whatever digest was stored for it');
SELECT results_eq($$SELECT added + changed, warnings FROM pg_temp.load('wide', E'Name|Priority|Flags\nhigh|5|\n', 2)$$,
    'VALUES (0::bigint, 0::bigint)', 'nor if one more of its columns is read');

SELECT * FROM finish();
ROLLBACK;
