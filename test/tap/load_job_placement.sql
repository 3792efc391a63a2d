-- What a replay needs of a job: its nodes, constraints, reservation and nice value.
BEGIN;
SELECT no_plan();
\i test/loading.sql

CREATE FUNCTION pg_temp.placements() RETURNS text LANGUAGE sql AS $$
    SELECT pg_temp.runs('(node_list, reservation, constraints, nice)')
$$;

SELECT is(pg_temp.table_outcome('JobID|Submit|NodeList|Reservation|Constraints',
                                '1|1740823100|c[1-2,5]|course|ib&(a100|h100)', '2|1740823100|None assigned||'),
          '2: ana=200', 'sacct may print them');
SELECT is(pg_temp.placements(), '("c[1-2,5]",course,"ib&(a100|h100)",) (,,,)', '... and they are kept');
SELECT is((pg_temp.load(pg_temp.completed('JobID|Submit', '1|1740823100'))).changed, 0::bigint,
          'an export without them changes nothing');
SELECT is((pg_temp.load(pg_temp.completed('JobID|Submit|SubmitLine', '1|1740823100|sbatch --nice=-5 a.sh'))).changed, 1::bigint,
          'one with more adds to the run');
SELECT is(pg_temp.placements(), '("c[1-2,5]",course,"ib&(a100|h100)",-5) (,,,)', '... and takes nothing away');

SELECT is(pg_temp.table_outcome('JobID|SubmitLine', '1|sbatch --nice a.sh', '2|sbatch -n2 --nice=30', '3|sbatch a.sh --nicer',
                                '4|sbatch --nice=99999999999999999999'), '4: ana=400', 'SubmitLine is read');
SELECT is(pg_temp.runs('nice'), '100 30 null null', '... for --nice, with or without a value');

SELECT is(pg_temp.outcome(pg_temp.bytes(
    'JobID User Account      Start        End NCPUS NodeList',
    '----- ---- ------- ---------- ---------- ----- --------',
    '1      ana     lab 1740823200 1740823300     1 c[1-4,7+')), '1: ana=100', 'a node list that is cut short costs no run');
SELECT is(pg_temp.runs('node_list'), 'null', '... and is left out');

SELECT is(pg_temp.outcome(pg_temp.bytes('{"jobs": [
    {"job_id": 1, "account": "lab", "user": "ana", "time": {"submission": 1740823100}, "nodes": "g1", "constraints": "a100",
     "reservation": {"id": 3, "name": "course"}, "submit_line": "sbatch --nice=7 a.sh"},
    {"job_id": 2, "account": "lab", "user": "ana", "time": {"submission": 1740823100}, "nodes": "None assigned", "constraints": "",
     "reservation": {"id": 0, "name": 0}}]}')), '2: none', 'sacct --json has them too');
SELECT is(pg_temp.placements(), '(g1,course,a100,7) (,,,)', '... under its own names');

SELECT * FROM finish();
ROLLBACK;
