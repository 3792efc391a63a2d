-- For tests of the readers: loads text, each call a day after the one before unless "day" says when.
CREATE TEMP SEQUENCE load_day START 100;

CREATE FUNCTION pg_temp.day(n bigint) RETURNS timestamptz
LANGUAGE sql AS $$ SELECT timestamptz '2026-01-01Z' + n * interval '24 h' $$;

CREATE FUNCTION pg_temp.load(cluster text, file text, day bigint DEFAULT NULL, force boolean DEFAULT false)
RETURNS fairshare.load_result LANGUAGE sql AS $$
    SELECT fairshare_load(convert_to(ltrim(file, E'\n'), 'UTF8'), cluster, 'UTC',
                          pg_temp.day(coalesce(day, nextval('load_day'))), force => force)
$$;

CREATE FUNCTION pg_temp.refuses(file text, message text, name text) RETURNS text
LANGUAGE sql AS $$ SELECT throws_like(format('SELECT pg_temp.load(%L, %L)', 'refusing', file), message, name) $$;

-- The tree in force, as "account<parent=shares" and "account/user@partition=shares".
CREATE FUNCTION pg_temp.tree(cluster text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(concat(account, '<' || parent_account, '/' || user_name, '@' || partition, '=',
                             coalesce(shares::text, 'parent')),
                      ' ' ORDER BY account COLLATE "C", user_name COLLATE "C" NULLS FIRST, partition COLLATE "C" NULLS FIRST)
    FROM fairshare.association a WHERE a.cluster = $1 AND valid_until = 'infinity'
$$;
