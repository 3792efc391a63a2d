-- The view "call" has queries that give every function NULL, empty, infinite, NaN and extreme
-- arguments: each argument in turn, then all at once. Any answer or error will do, but no crash or
-- internal error, which pg_temp.fault() returns. It needs :'as_of'.
CREATE TEMP TABLE extreme (type regtype, ordinary text, extremes text[]);
INSERT INTO extreme VALUES
    ('text', 'x', ARRAY['', ' ', '%s%n''"\', '=', '-1', 'NaN', repeat('9', 100000), repeat('a=1,', 20000)]),
    ('name', current_user, '{"",no such name}'),
    ('bytea', 'x', ARRAY['', '\x00', '\xff', '\xfffe', '\x0a', repeat('[', 100000), repeat('|', 100000)]),
    ('float8', '1', '{0,-0,-1,NaN,Infinity,-Infinity,1.7e308,-1.7e308,5e-324}'),
    ('numeric', '1', '{0,-1,NaN,Infinity,1e400}'),
    ('int4', '1', '{0,-1,2147483647,-2147483648}'),
    ('int8', '1', '{0,-1,9223372036854775807,-9223372036854775808}'),
    ('bool', 'false', '{true}'),
    ('timestamptz', :'as_of', '{infinity,-infinity,epoch,4713-01-01 BC,294276-12-31 23:59:59}'),
    ('date', :'as_of', '{infinity,-infinity,4713-01-01 BC,5874897-12-31}'),
    ('interval', '1 day', '{0,-1 day,1 microsecond,1 month -30 days,178000000 years,-178000000 years,2562047788 hours}'),
    ('regclass', 'fairshare.job', '{0,4294967295,pg_class,pg_class_oid_index,fairshare.association}'),
    ('regrole', current_user, '{0,4294967295}'),
    ('refcursor', 'x', '{""}');
INSERT INTO extreme
SELECT typarray, ARRAY[ordinary]::text, ARRAY['{}', '{NULL}', '{{NULL},{NULL}}', extremes::text]
FROM extreme JOIN pg_type ON oid = type;

-- Values with which a call gets past its first checks.
CREATE TEMP TABLE ordinary (name text, value text);
INSERT INTO ordinary VALUES
    ('cluster', 'lab'), ('what_if', 'PriorityDecayHalfLife=1-0'), ('time_zone', 'UTC'), ('access', 'read'), ('name', 'cpu'),
    ('tres', 'cpu=2,mem=1G'), ('weights', 'CPU=1,Mem=1G'), ('flags', 'MAX_TRES'),
    ('since', :'as_of'::timestamptz - interval '3 days'), ('start_time', :'as_of'::timestamptz - interval '3 days');

-- A function that takes a host would try to reach whatever it is given. It is called only once the
-- test has put a server of its own here, and neither argument ever varies.
CREATE TEMP TABLE own_server (name text PRIMARY KEY CHECK (name IN ('host', 'port')), value text NOT NULL);

CREATE TEMP VIEW argument AS
SELECT p.oid AS function, a.number, a.type::regtype, s.value AS fixed, e.extremes || NULL::text AS extremes,
       -- An optional text or table is left out, unless we know what it should be.
       coalesce(o.value, CASE WHEN a.number <= pronargs - pronargdefaults OR a.type NOT IN ('text'::regtype, 'regclass'::regtype)
                              THEN e.ordinary END) AS ordinary
FROM pg_proc p
JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e')
JOIN pg_extension x ON x.oid = d.refobjid AND x.extname = 'fairshare'
CROSS JOIN unnest(p.proargtypes::oid[]) WITH ORDINALITY a(type, number)
LEFT JOIN extreme e ON e.type = a.type
LEFT JOIN ordinary o ON o.name = p.proargnames[a.number]
LEFT JOIN own_server s ON s.name = p.proargnames[a.number]
WHERE p.prokind <> 'p' AND 'internal'::regtype <> ALL (p.proargtypes::oid[] || p.prorettype)
  AND ('host' <> ALL (coalesce(p.proargnames, '{}')) OR (SELECT count(*) FROM own_server) = 2);

CREATE TEMP VIEW call AS
SELECT function, format('SELECT count(r::text) FROM (SELECT %s(%s)) s(r)', function::regproc, string_agg(
           format('%L::%s', coalesce(fixed, CASE WHEN varied IN (0, number) THEN extremes[choice] ELSE ordinary END), type),
           ', ' ORDER BY number)) AS query
FROM argument
JOIN (SELECT function, number, generate_subscripts(extremes, 1) FROM argument
      UNION ALL
      SELECT DISTINCT function, 0, generate_series(1, 10) FROM argument) v(function, varied, choice) USING (function)
GROUP BY function, varied, choice;

CREATE FUNCTION pg_temp.fault(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE query;
    RAISE 'undo what it wrote';
EXCEPTION
    WHEN internal_error OR out_of_memory OR ambiguous_function THEN
        RETURN format('%s: %s', regexp_replace(query, '([^'']{60})[^'']*', '\1...', 'g'), SQLERRM);
    WHEN OTHERS THEN
        RETURN NULL;
END
$$;
