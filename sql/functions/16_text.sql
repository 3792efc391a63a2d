-- Parts of the sentences in findings and errors.

CREATE OR REPLACE FUNCTION fairshare.count_of(count numeric, noun text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN count::text || ' ' || noun || CASE WHEN count = 1 THEN '' ELSE 's' END;
COMMENT ON FUNCTION fairshare.count_of IS 'Such as "1 user" or "2 users"';

CREATE OR REPLACE FUNCTION fairshare.some_of(names text[]) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN pg_catalog.array_to_string(names[:3], ', ')
    || CASE WHEN pg_catalog.cardinality(names) > 3 THEN ' and ' || (pg_catalog.cardinality(names) - 3)::text || ' more' ELSE '' END;
COMMENT ON FUNCTION fairshare.some_of IS 'The first three names of a list, and how many more there are';

CREATE OR REPLACE FUNCTION fairshare.rounded_age(age interval) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN age < '2 hours' THEN floor(seconds / 60) || ' minutes'
                WHEN age < '2 days' THEN floor(seconds / 3600) || ' hours'
                ELSE floor(seconds / 86400) || ' days' END
    FROM extract(epoch FROM age) seconds
$$;
COMMENT ON FUNCTION fairshare.rounded_age IS 'A long interval, rounded down for a message';

CREATE OR REPLACE FUNCTION fairshare.association_in_words(account text, user_name text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog.concat_ws(' in ', 'user "' || user_name || '"', 'account "' || account || '"');
COMMENT ON FUNCTION fairshare.association_in_words IS 'Such as: user "ana" in account "bio"';
