/*
 * settings.h
 *	  The settings that we keep, in one spelling whether slurm.conf or scontrol gave them.
 */
#ifndef FAIRSHARE_SETTINGS_H
#define FAIRSHARE_SETTINGS_H

#include "slurm/records/snapshot.h"

/*
 * The NO_NORMAL_ flags in the latest file that tells them apart. Up to Slurm 25.05, scontrol
 * prints NO_NORMAL_ALL for any of them.
 */
#define SETTING_NO_NORMAL "NoNormalFlags"

/* Whether slurm.conf's "key" is one that we keep. */
extern bool setting_is_kept(const char *key);
extern bool setting_is_of_scheduler(const char *key);
extern List *setting_names(void);

/* The plain form of a value such as "100k" or "true". Any other text is returned as it is. */
extern const char *spell_count(const char *text);
extern const char *spell_yes_or_no(const char *text);

/* Minutes, or UNLIMITED. Any other text is an error. */
extern const char *spell_over_time_limit(const char *text);

/* These work on the SiteSnapshot in input->records. Of two values of one setting the last wins. */
extern void setting_read(Input *input, const char *key, const char *text);
extern void setting_put(Input *input, const char *name, const char *value);
extern const char *setting_get(Input *input, const char *name);
extern void settings_put_defaults(Input *input);

/* Notes that the file's PriorityFlags mean what they say. */
extern void settings_put_no_normal(Input *input);

/* PriorityFlags with its NO_NORMAL_ flags, if it has any, replaced by SETTING_NO_NORMAL's. */
extern const char *flags_with_no_normal(const char *flags, const char *no_normal);

#endif
