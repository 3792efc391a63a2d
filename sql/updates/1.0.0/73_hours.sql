ALTER TYPE fairshare.charge ADD ATTRIBUTE hours float8, ADD ATTRIBUTE billing_hours float8;
ALTER TYPE fairshare.entitlement ADD ATTRIBUTE waiting_part float8, ADD ATTRIBUTE billing_hours_while_waiting float8,
    ADD ATTRIBUTE share_while_waiting float8, ADD ATTRIBUTE denied_hours float8, ADD ATTRIBUTE unused_hours float8;
\ir ../../types/73_monthly.sql
ALTER TABLE fairshare.daily_day RENAME print TO fingerprint;
