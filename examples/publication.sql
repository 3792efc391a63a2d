-- Publishes the tables that a dump holds, for a logical replica. The replica derives the others.
SELECT 'CREATE PUBLICATION fairshare FOR TABLE ' || string_agg(c.oid::regclass::text, ', ')
FROM pg_extension e JOIN pg_class c ON c.oid = ANY (e.extconfig)
WHERE e.extname = 'fairshare' AND c.relkind = 'r' \gexec
