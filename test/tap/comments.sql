-- psql and BI tools show the manual, so nothing of the extension may lack a comment.
BEGIN;
SELECT no_plan();

CREATE TEMP VIEW member AS
SELECT d.classid, d.objid FROM pg_depend d JOIN pg_extension e ON (e.tableoid, e.oid) = (d.refclassid, d.refobjid)
WHERE e.extname = 'fairshare' AND d.deptype = 'e';

SELECT is_empty($$
    SELECT pg_describe_object(classid, objid, 0) FROM member
    WHERE classid IN ('pg_proc'::regclass, 'pg_class'::regclass) AND obj_description(objid, classid::regclass::name) IS NULL
$$, 'every function, table and view has a comment');

SELECT is_empty($$
    SELECT c.oid::regclass, a.attname
    FROM member m JOIN pg_class c ON (m.classid, m.objid) = ('pg_type'::regclass, c.reltype) OR (m.classid, m.objid) = (c.tableoid, c.oid)
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
    WHERE c.relkind <> 'S' AND col_description(c.oid, a.attnum) IS NULL
$$, 'and so has every column, also of a type');

SELECT * FROM finish();
ROLLBACK;
