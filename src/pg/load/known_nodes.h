/*
 * known_nodes.h
 *	  The nodes that are already loaded, for a reader whose file says less about them.
 */
#ifndef FAIRSHARE_KNOWN_NODES_H
#define FAIRSHARE_KNOWN_NODES_H

#include "slurm/records/snapshot.h"

/* See SiteSnapshot. */
extern void each_known_node(Input *input, KnownNodeCallback callback);

#endif
