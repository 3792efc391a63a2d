CREATE OR REPLACE FUNCTION @extschema@.fairshare_rename_user(user_name text, new_name text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old_name constant text := user_name;
    -- Random, since a hash of the name could be tested against a list of names.
    name constant text := coalesce(new_name, 'former-' || left(gen_random_uuid()::text, 8));
    pattern constant text := regexp_replace(old_name, '([^[:alnum:]])', '\\\1', 'g');
    word constant text := '(?<![[:alnum:]])' || pattern || '(?![[:alnum:]])';
    replacement constant text := replace(name, '\', '\\');
    tables constant regclass[] := ARRAY(
        SELECT a.attrelid FROM pg_extension e JOIN pg_attribute a ON a.attrelid = ANY (e.extconfig)
        WHERE e.extname = 'fairshare' AND a.attname = 'user_name' ORDER BY 1);
    tab regclass;
    is_taken boolean;
    changed bigint;
    total bigint := 0;
    stored_as_of timestamptz;
    attached text;
BEGIN
    IF coalesce(old_name, '') = '' OR name !~ '^[^[:space:]";#]+$' THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cannot rename user "%s" to "%s"', old_name, name),
            HINT = 'Neither name may be empty, and the new one may have no blank, double quote, ";" or "#".';
    END IF;
    -- Waits for loads, and keeps new ones out.
    LOCK TABLE fairshare.cluster IN EXCLUSIVE MODE;

    FOREACH tab IN ARRAY tables LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE user_name = $1)', tab) INTO is_taken USING name;
        IF is_taken THEN
            RAISE duplicate_object USING MESSAGE = format('user "%s" already exists in %s', name, tab),
                HINT = 'Leave out the new name to get an unused one.';
        END IF;
        EXECUTE format('UPDATE %s SET user_name = $2 WHERE user_name = $1', tab) USING old_name, name;
        GET DIAGNOSTICS changed = ROW_COUNT;
        total := total + changed;
    END LOOP;

    UPDATE fairshare.load_problem p
    SET content = regexp_replace(p.content, word, replacement, 'gi'), reason = regexp_replace(p.reason, word, replacement, 'gi')
    WHERE p.content ~* word OR p.reason ~* word;
    GET DIAGNOSTICS changed = ROW_COUNT;
    IF total + changed = 0 THEN
        RAISE undefined_object USING MESSAGE = format('no loaded data names user "%s"', old_name);
    END IF;
    UPDATE fairshare.load l
    SET file_name = regexp_replace(l.file_name, word, replacement, 'gi'), loaded_by = regexp_replace(l.loaded_by, word, replacement, 'gi')
    WHERE l.file_name ~* word OR l.loaded_by ~* word;
    UPDATE fairshare.node_outage o SET reason = regexp_replace(o.reason, word, replacement, 'gi') WHERE o.reason ~* word;
    -- Unless it is given a name, Slurm calls a reservation after its first user.
    UPDATE fairshare.reservation r SET name = regexp_replace(r.name, word, replacement, 'gi') WHERE r.name ~* word;
    UPDATE fairshare.job j SET reservation = regexp_replace(j.reservation, word, replacement, 'gi') WHERE j.reservation ~* word;
    UPDATE fairshare.override o
    SET change = regexp_replace(o.change, '(\m[Uu][Ss][Ee][Rr]\s*=\s*"?)' || pattern || '(?![^[:space:]";#])', '\1' || replacement, 'g')
    WHERE strpos(o.change, old_name) > 0;

    -- What is derived
    UPDATE fairshare.stored_start s SET user_name = name WHERE s.user_name = old_name;
    UPDATE fairshare.daily_association d
    SET user_name = name, association_key = fairshare.association_key(d.cluster, d.account, name, d.partition)
    WHERE d.user_name = old_name;
    PERFORM fairshare.repack(rebuild => true);
    SELECT max(s.as_of) INTO stored_as_of FROM fairshare.stored_standing s;
    IF stored_as_of IS NOT NULL THEN
        PERFORM @extschema@.fairshare_refresh(stored_as_of);
    END IF;

    IF EXISTS (SELECT FROM fairshare.stored_standing s WHERE s.user_name = old_name) THEN
        RAISE WARNING 'fairshare.standing names the user until its cluster can be refreshed';
    END IF;
    IF EXISTS (SELECT FROM fairshare.association a WHERE a.user_name = name AND a.valid_until > now()) THEN
        RAISE WARNING 'user "%" is still in the latest tree', old_name
            USING HINT = 'Remove the user from Slurm, or the next load brings the name back.';
    END IF;
    IF EXISTS (SELECT FROM fairshare.association a WHERE a.account = old_name) THEN
        RAISE WARNING 'an account is also named "%", and keeps its name', old_name;
    END IF;
    FOR attached IN SELECT DISTINCT t FROM fairshare.cluster c, unnest(ARRAY[c.jobs, c.associations]) t WHERE t IS NOT NULL LOOP
        RAISE WARNING 'the attached table % was not changed', attached
            USING HINT = format('If it names the user, rename them to "%s" there too.', name);
    END LOOP;
    RETURN name;
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_rename_user IS
    'Replaces a user''s name in all clusters and in rejected lines, by default with a random one, which it returns';
