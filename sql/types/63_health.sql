CREATE TYPE fairshare.health_row AS (cluster text, severity text, topic text, message text, hint text);
COMMENT ON TYPE fairshare.health_row IS 'A row of fairshare.health';
