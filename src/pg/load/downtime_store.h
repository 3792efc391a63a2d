/*
 * downtime_store.h
 *	  The stores of reservations and node outages.
 */
#ifndef FAIRSHARE_DOWNTIME_STORE_H
#define FAIRSHARE_DOWNTIME_STORE_H

#include "pg/load/load.h"

extern const Store reservation_store;
extern const Store outage_store;

#endif
