\ir ../../tables/15_node.sql
\ir ../../tables/16_coordinator.sql

ALTER TABLE fairshare.job
    ADD COLUMN node_list text,
    ADD COLUMN constraints text,
    ADD COLUMN reservation text,
    ADD COLUMN nice integer;

ALTER TABLE fairshare.partition
    ADD COLUMN nodes text,
    ADD COLUMN over_subscribe text,
    ADD COLUMN state text,
    ADD COLUMN default_time interval,
    ADD COLUMN def_mem_per_cpu bigint,
    ADD COLUMN def_mem_per_node bigint,
    ADD COLUMN lln text;
