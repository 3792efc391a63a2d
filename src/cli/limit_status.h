/*
 * limit_status.h
 *		The limits on a user, for the commands that show them.
 */
#ifndef FAIRSHARE_CLI_LIMIT_STATUS_H
#define FAIRSHARE_CLI_LIMIT_STATUS_H

/*
 * fairshare_limits() with these arguments, and with more columns: "holder" names whom the limit
 * binds, "taken" and "part_taken" say how full it is, and "status" whether that is a concern.
 */
#define LIMITS_WITH_STATUS(arguments)                                                              \
	"(SELECT *, CASE WHEN NOT enforced THEN 'not enforced' WHEN headroom <= 0 THEN 'used up'"      \
	"   WHEN part_taken >= 0.8 THEN 'nearly used up' END AS status"                                \
	" FROM (SELECT *, limit_value - headroom AS taken,"                                            \
	"   1 - headroom / nullif(limit_value, 0) AS part_taken,"                                      \
	"   concat_ws(' in ', user_name, coalesce('QOS ' || qos, account, 'partition ' || partition))" \
	"    AS holder FROM @extschema@.fairshare_limits(" arguments ")) l)"

/* A number with commas between its thousands. */
#define GROUPED(number) "to_char(" number ", 'FM999,999,999,999,999,990')"

#endif
