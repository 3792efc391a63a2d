CREATE OR REPLACE FUNCTION fairshare.put_balances(balances fairshare.new_balance[]) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO fairshare.balance AS b (cluster, at, account, user_name, partition, raw_usage, tres_minutes)
    SELECT * FROM pg_catalog.unnest(balances)
    ON CONFLICT (cluster, at, coalesce(account, ''), coalesce(user_name, ''), coalesce(partition, ''), coalesce(qos, ''))
    DO UPDATE SET raw_usage = excluded.raw_usage, tres_minutes = excluded.tres_minutes, provisional = false,
        kept_usage = NULL, kept_tres_minutes = NULL
    WHERE (b.raw_usage, b.tres_minutes, b.provisional, b.kept_usage)
          IS DISTINCT FROM (excluded.raw_usage, excluded.tres_minutes, false, NULL)
$$;
COMMENT ON FUNCTION fairshare.put_balances IS 'Adds or replaces the balances of associations';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_reset_usage(
    account text DEFAULT NULL, user_name text DEFAULT NULL, at timestamptz DEFAULT now(),
    cluster text DEFAULT NULL)
RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_variable
DECLARE
    accounts text[];
    partitions text[];
BEGIN
    cluster := fairshare.only_cluster(cluster);
    IF cluster IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the database has no cluster yet',
            HINT = 'Load Slurm''s exports with "fairshare load", or use fairshare_attach().';
    END IF;
    at := coalesce(at, now());
    IF NOT isfinite(at) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('usage cannot be reset at %s', at);
    END IF;
    IF account IS NULL AND user_name IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'a reset needs an account or a user',
            HINT = 'To reset all usage, name the account "root".';
    END IF;

    IF account = 'root' AND user_name IS NULL THEN
        SELECT ARRAY['root'], ARRAY[NULL] INTO accounts, partitions;
    ELSE
        SELECT array_agg(DISTINCT r.account), array_agg(r.partition) INTO accounts, partitions
        FROM @extschema@.fairshare_rank(as_of => at, cluster => cluster) r
        WHERE r.user_name IS NOT DISTINCT FROM user_name AND (r.account = account OR account IS NULL);
    END IF;
    IF accounts IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = format('cluster "%s" has no %s at %s', cluster,
                             fairshare.association_in_words(account, user_name), at),
            HINT = 'Load the tree first; fairshare_rank() lists its accounts and users.';
    ELSIF cardinality(accounts) > 1 THEN
        RAISE cardinality_violation USING
            MESSAGE = format('user "%s" is in several accounts: %s', user_name, array_to_string(accounts, ', ')),
            HINT = 'Name one of them as "account".';
    END IF;

    PERFORM fairshare.put_balances(array_agg(
        ROW(cluster, at, accounts[1], user_name, p, 0, '')::fairshare.new_balance))
    FROM unnest(partitions) p;
    RETURN cardinality(partitions);
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_reset_usage IS
    'Records "sacctmgr modify ... set RawUsage=0" for a user or a whole account, and returns the number of balances written';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_adopt(cluster text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_nestloop = off AS $$
#variable_conflict use_variable
DECLARE
    taken timestamptz;
    balances fairshare.new_balance[];
    unclear text;
    adopted bigint;
BEGIN
    cluster := fairshare.only_cluster(cluster);
    SELECT max(s.as_of) INTO taken FROM fairshare.reported_share s
    WHERE s.cluster = cluster AND s.raw_usage IS NOT NULL;
    IF taken IS NULL THEN
        RAISE no_data_found USING MESSAGE = format('cluster "%s" has no sshare with RawUsage', cluster),
            HINT = 'Load one: sshare -a -l -m -P | fairshare load -';
    END IF;

    UPDATE fairshare.balance b SET provisional = false
    WHERE b.cluster = cluster AND b.at = taken AND b.provisional;
    GET DIAGNOSTICS adopted = ROW_COUNT;
    IF adopted > 0 THEN
        RETURN adopted;
    END IF;

    -- Without -m, sshare does not tell a user's partitions apart; one alone is still clear.
    WITH reported AS (
        SELECT u.*, count(*) OVER (PARTITION BY u.account, u.user_name, u.partition) AS alike
        FROM fairshare.reported_usage(cluster) u
    ), known AS (
        SELECT r.account, coalesce(r.user_name, '') AS user_name,
               CASE WHEN count(*) = 1 THEN min(r.partition) END AS only_partition
        FROM @extschema@.fairshare_rank(as_of => taken, cluster => cluster) r
        GROUP BY 1, 2
    )
    SELECT array_agg(ROW(cluster, taken, s.account, s.user_name, coalesce(s.partition, k.only_partition),
                         s.raw_usage, s.tres_minutes)::fairshare.new_balance),
           min(fairshare.association_in_words(s.account, s.user_name))
               FILTER (WHERE s.alike > 1 OR k.account IS NULL AND (s.account LIKE '%+' OR s.user_name LIKE '%+'))
    INTO balances, unclear
    FROM reported s LEFT JOIN known k ON k.account = s.account AND k.user_name = coalesce(s.user_name, '');

    IF unclear IS NOT NULL THEN
        RAISE cardinality_violation USING
            MESSAGE = format('the latest sshare does not say which association it means by %s', unclear),
            DETAIL = 'The name is cut short, or the partition is left out.',
            HINT = 'Load another: sshare -a -l -m -P | fairshare load -';
    END IF;
    PERFORM fairshare.put_balances(balances);
    RETURN cardinality(balances);
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_adopt IS
    'Takes the usage in the latest sshare as the balance at its time, and returns the number of balances';
