-- The library refuses the definitions of another version.
BEGIN;
SELECT no_plan();

\set recording ties
\i test/recording.sql
SELECT isnt_empty('SELECT FROM fairshare_rank()', 'the library works with its own definitions');

ALTER TYPE fairshare.layout_2 RENAME TO layout_3;
SELECT throws_like('SELECT FROM fairshare_rank()', 'library version % does not match %', 'it does not read those of an update');
SELECT throws_like('DELETE FROM fairshare.job', 'library version % does not match %', 'nor write their packed copy');

SELECT * FROM finish();
ROLLBACK;
