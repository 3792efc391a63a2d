CREATE OR REPLACE FUNCTION fairshare.health_of_nodes(cluster text) RETURNS SETOF fairshare.health_row
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT $1, 'info', 'nodes',
        'No nodes are loaded, so a replay takes the size of each partition from its totals, or else from the most that its jobs ever held.',
        'Load the output of "scontrol -a -F show node", or slurm.conf.'
    WHERE NOT EXISTS (SELECT FROM fairshare.node n WHERE n.cluster = $1)
    UNION ALL
    SELECT $1, 'info', m.topic, format('%s is %s, but a replay does not model %s.', s.name, s.value, m.topic), m.effect
    FROM fairshare.settings_in_force($1) s
    JOIN (VALUES ('PreemptType', 'preempt/none', 'preemption', 'In a replay every job runs as long as it did, and none makes way for another.'),
                 ('TopologyPlugin', 'topology/none', 'topology', 'In a replay a job takes any nodes that fit, and never waits for close ones.'))
        m (name, none, topic, effect) ON s.name = m.name AND s.value <> m.none
$$;
COMMENT ON FUNCTION fairshare.health_of_nodes IS 'What a replay assumes or leaves out about the machine';
