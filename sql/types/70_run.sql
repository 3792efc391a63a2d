CREATE TYPE fairshare.charge AS (
    association_key text,
    rate float8,
    usage_factor float8,
    charged float8,
    charged_until timestamptz,
    deadline timestamptz,
    runaway boolean,
    cpus float8,
    gpus float8,
    hours float8,
    billing_hours float8
);
COMMENT ON TYPE fairshare.charge IS 'What one run has cost until now';
COMMENT ON COLUMN fairshare.charge.charged_until IS 'Its end, or how far it is known to have run';
COMMENT ON COLUMN fairshare.charge.deadline IS 'When its time limit is up; NULL if it has none';
COMMENT ON COLUMN fairshare.charge.runaway IS 'It is open, but cannot still be running';
