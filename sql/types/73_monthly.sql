CREATE TYPE fairshare.monthly_row AS (
    month date, account text, user_name text, partition text, qos text,
    level_1 text, level_2 text, level_3 text, level_4 text, level_5 text, level_6 text,
    billing_hours float8, cpu_hours float8, gpu_hours float8, association_key text
);
COMMENT ON TYPE fairshare.monthly_row IS 'A row of fairshare.monthly, without its cluster';
