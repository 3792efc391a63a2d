/*
 * share_survey.h
 *	  What the figures of an sshare reveal: whether rows are missing, and which algorithm made them.
 */
#ifndef FAIRSHARE_SHARE_SURVEY_H
#define FAIRSHARE_SHARE_SURVEY_H

typedef struct ShareSurvey ShareSurvey;

typedef struct ShareFindings
{
	const char *missing;	  /* what shows that rows are missing; NULL if nothing does */
	const char *first_factor; /* the first user's, in words; NULL if there is none */
	const char *flags;		  /* the PriorityFlags that select the algorithm; "" for Fair Tree */
	const char *dampening;	  /* FairShareDampeningFactor */
} ShareFindings;

extern ShareSurvey *share_survey_begin(void);

/* "values" are those of share_fields; "norm_shares" is that cell as it was printed. */
extern void share_survey_add(ShareSurvey *survey, const char *const *values,
							 const char *norm_shares);
extern ShareFindings share_survey_end(ShareSurvey *survey);

#endif
