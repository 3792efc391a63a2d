/*
 * downtime_readers.h
 *	  The readers of reservations and node outages: the times at which nodes were not open to all.
 */
#ifndef FAIRSHARE_DOWNTIME_READERS_H
#define FAIRSHARE_DOWNTIME_READERS_H

#include "slurm/input/field.h"

/* Both kinds of record begin with the same three fields. */
enum
{
	DOWNTIME_NAME, /* of the reservation or the node */
	DOWNTIME_START,
	DOWNTIME_END,

	RESERVATION_NODES,
	RESERVATION_TRES,
	RESERVATION_FLAGS,
	RESERVATION_FIELDS,

	OUTAGE_STATE = DOWNTIME_END + 1,
	OUTAGE_REASON,
	OUTAGE_FIELDS
};

/* input->records of these readers. The values do not last, and a NULL cluster is the file's. */
typedef struct DowntimeSink
{
	void (*add)(Input *input, const char *cluster, const char *const *values);
} DowntimeSink;

extern const Field reservation_fields[RESERVATION_FIELDS];
extern const Reader sacctmgr_reservation_reader;

extern const Field outage_fields[OUTAGE_FIELDS];
extern const Reader sacctmgr_event_reader;

#endif
