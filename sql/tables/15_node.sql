-- The machine that a replay schedules jobs on. No ranking reads these tables, so they may change at every sync.

CREATE TABLE fairshare.node (
    cluster text NOT NULL,
    name text NOT NULL,
    cpus bigint NOT NULL DEFAULT 1,
    memory bigint,
    gres text,
    features text,
    weight bigint NOT NULL DEFAULT 1,
    state text,
    threads_per_core bigint NOT NULL DEFAULT 1,
    specialized_cpus bigint NOT NULL DEFAULT 0,
    specialized_memory bigint NOT NULL DEFAULT 0,
    valid_from timestamptz NOT NULL DEFAULT '-infinity',
    valid_until timestamptz NOT NULL DEFAULT 'infinity',
    PRIMARY KEY (cluster, name, valid_from),
    CONSTRAINT node_period_not_empty CHECK (valid_from < valid_until)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.node', '');

COMMENT ON TABLE fairshare.node IS 'Nodes, with the periods in which they stayed the same; the earliest rows also cover all time before them';
COMMENT ON COLUMN fairshare.node.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.node.name IS 'NodeName of one node';
COMMENT ON COLUMN fairshare.node.cpus IS 'CPUs, including the specialized ones';
COMMENT ON COLUMN fairshare.node.memory IS 'RealMemory in MiB, including the specialized memory; NULL if unknown';
COMMENT ON COLUMN fairshare.node.gres IS 'Gres as TRES, in all and by type, such as gres/gpu=4,gres/gpu:a100=4';
COMMENT ON COLUMN fairshare.node.features IS 'Features, with commas between them';
COMMENT ON COLUMN fairshare.node.weight IS 'Weight: of the nodes that fit a job, those with the lowest are used first';
COMMENT ON COLUMN fairshare.node.state IS 'FUTURE for a node that is only planned, CLOUD for one that is started on demand, else NULL; see also fairshare.node_outage';
COMMENT ON COLUMN fairshare.node.threads_per_core IS 'How many of its CPUs make one core';
COMMENT ON COLUMN fairshare.node.specialized_cpus IS 'The CPUs that CoreSpecCount or CpuSpecList keeps from jobs';
COMMENT ON COLUMN fairshare.node.specialized_memory IS 'MemSpecLimit: the MiB that are kept from jobs';
COMMENT ON COLUMN fairshare.node.valid_from IS 'When this came into force, as far as is known';
COMMENT ON COLUMN fairshare.node.valid_until IS 'When it was replaced or removed';

CREATE TABLE fairshare.node_outage (
    cluster text NOT NULL,
    node text NOT NULL,
    start_time timestamptz NOT NULL,
    end_time timestamptz,
    state text,
    reason text,
    as_of timestamptz NOT NULL DEFAULT pg_catalog.now(),
    PRIMARY KEY (cluster, node, start_time),
    CONSTRAINT node_outage_ends_after_start CHECK (end_time >= start_time)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.node_outage', '');

COMMENT ON TABLE fairshare.node_outage IS 'The times at which a node could start no job, from "sacctmgr show event"';
COMMENT ON COLUMN fairshare.node_outage.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.node_outage.node IS 'The name of one node';
COMMENT ON COLUMN fairshare.node_outage.start_time IS 'When it went out of service';
COMMENT ON COLUMN fairshare.node_outage.end_time IS 'When it came back; NULL if it has not';
COMMENT ON COLUMN fairshare.node_outage.state IS 'Its state as sacctmgr prints it, such as DOWN or DRAIN';
COMMENT ON COLUMN fairshare.node_outage.reason IS 'The reason that was given';
COMMENT ON COLUMN fairshare.node_outage.as_of IS 'When the export that last changed this row was taken';

CREATE TABLE fairshare.reservation (
    cluster text NOT NULL,
    name text NOT NULL,
    start_time timestamptz NOT NULL,
    end_time timestamptz,
    nodes text,
    tres text,
    flags text,
    as_of timestamptz NOT NULL DEFAULT pg_catalog.now(),
    PRIMARY KEY (cluster, name, start_time),
    CONSTRAINT reservation_ends_after_start CHECK (end_time >= start_time)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.reservation', '');

COMMENT ON TABLE fairshare.reservation IS 'Reservations, from "sacctmgr show reservation"; one that recurs or was changed has a row for each period';
COMMENT ON COLUMN fairshare.reservation.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.reservation.name IS 'The name by which jobs ask for it, as in fairshare.job.reservation';
COMMENT ON COLUMN fairshare.reservation.start_time IS 'When the period begins';
COMMENT ON COLUMN fairshare.reservation.end_time IS 'When it ends; NULL if it has no end';
COMMENT ON COLUMN fairshare.reservation.nodes IS 'Its nodes as a host list, such as c[1-4]; NULL if it has none, or the export did not print them';
COMMENT ON COLUMN fairshare.reservation.tres IS 'What it holds, such as cpu=128; fewer CPUs than its nodes have if it reserves cores';
COMMENT ON COLUMN fairshare.reservation.flags IS 'Flags as sacctmgr prints them, such as MAINT,IGNORE_JOBS';
COMMENT ON COLUMN fairshare.reservation.as_of IS 'When the export that last changed this row was taken';
