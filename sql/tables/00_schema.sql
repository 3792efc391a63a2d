-- The schema already exists when the extension itself is created in it. Any other schema of that
-- name belongs to someone who could replace what is put there, so CREATE SCHEMA may fail on it.
DO $$
BEGIN
    IF '@extschema@' <> 'fairshare' THEN
        CREATE SCHEMA fairshare;
    END IF;
END
$$;

COMMENT ON SCHEMA fairshare IS 'Tables and views of the fairshare extension';

-- Rights are given object by object; see fairshare_grant().
GRANT USAGE ON SCHEMA fairshare TO PUBLIC;

-- An update that changes what the library reads, writes or returns renames this type first.
CREATE TYPE fairshare.layout_2 AS ();
COMMENT ON TYPE fairshare.layout_2 IS 'Its name tells the library that these definitions are the ones it was built for';
