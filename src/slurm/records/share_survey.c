/*
 * share_survey.c
 *	  What the figures of an sshare reveal: whether rows are missing, and which algorithm made them.
 *
 * Without -a, sshare leaves out the other users and does not say so. NormShares that do not add up
 * prove it. Usage that does not add up is only a sign, as an account keeps that of a deleted user.
 */
#include "postgres.h"

#include <math.h>

#include "slurm/records/reports.h"

/* Twice the error of a fraction that is printed with six digits */
#define FRACTION_ERROR 1e-6

/* Of an account's usage, the part that its rows may lack without that being a sign */
#define USAGE_SLACK 0.01

/* How far EffectvUsage, which is one calculation old, may be from what RawUsage gives */
#define EFFECTIVE_USAGE_SLACK 0.02

/* An account on the path to the row at hand. Figures that the file lacks are NaN. */
typedef struct OpenAccount
{
	char *name;
	struct OpenAccount *above;
	struct OpenAccount *level; /* where its rows compete: itself, unless its shares are "parent" */
	double norm_shares;
	double usage;
	double effective_usage;

	int rows; /* directly below it */
	double usage_of_rows;
	double norm_shares_of_level;
	double rounding; /* of that sum */
} OpenAccount;

struct ShareSurvey
{
	MemoryContext context;
	OpenAccount *account;
	OpenAccount root;
	bool is_disordered; /* the rows do not follow the tree from root down */

	int users;
	char *first_user; /* other than root */
	char *first_factor;
	bool has_other_users;
	bool has_norm_shares;
	bool has_empty_account;
	char *shares_gap;
	char *usage_gap;
	double lowest_factor; /* of a user, above 0 */
	double highest_factor;

	bool accounts_have_factors;
	bool has_level_fs;
	int classic_votes;
	int oblivious_votes;
	double dampening;
	double dampening_error;
};

ShareSurvey *
share_survey_begin(void)
{
	ShareSurvey *survey = palloc(sizeof(ShareSurvey));

	*survey = (ShareSurvey){CurrentMemoryContext, .lowest_factor = INFINITY, .dampening = 1,
							.dampening_error = 0.25};
	return survey;
}

static double
figure(const char *const *values, int field)
{
	return values[field] ? strtod(values[field], NULL) : NAN;
}

/* A spreadsheet may have rounded the fraction, or merely dropped its last zeros. */
static double
rounding_of(const char *text)
{
	const char *point = strpbrk(text, ".,");
	int decimals = point ? (int) strspn(point + 1, "0123456789") : 0;

	return Max(0.5 * pow(10, -Max(decimals, 2)), FRACTION_ERROR);
}

static void
close_account(ShareSurvey *survey)
{
	OpenAccount *account = survey->account;

	/* Under Fair Tree each level has a whole of its own, and root's NormShares is 0. */
	double whole = survey->root.norm_shares == 0 ? 1 : account->norm_shares;
	double listed = account->norm_shares_of_level;

	if (survey->shares_gap == NULL && listed > 0 && listed < whole - account->rounding)
		survey->shares_gap = psprintf("the rows under account \"%s\" have %.4g%% of its shares",
									  account->name, 100 * listed / whole);
	if (survey->usage_gap == NULL &&
		account->usage_of_rows + account->rows + 1 < account->usage * (1 - USAGE_SLACK))
		survey->usage_gap = psprintf("the rows under account \"%s\" have %.4g%% of its usage",
									 account->name, 100 * account->usage_of_rows / account->usage);
	survey->has_empty_account |= account->rows == 0;

	survey->account = account->above;
	pfree(account->name);
	if (account != &survey->root)
		pfree(account);
}

/* The factor is 2 ^ -(EffectvUsage / NormShares / dampening). The most exact row decides. */
static void
measure_dampening(ShareSurvey *survey, const char *const *values)
{
	double factor = figure(values, SHARE_FAIRSHARE);
	double usage = figure(values, SHARE_EFFECTIVE_USAGE);
	double shares = figure(values, SHARE_NORM_SHARES);
	double dampening = usage / shares / -log2(factor);
	double error =
		dampening * FRACTION_ERROR * (1 / usage + 1 / shares + 1 / (factor * -log(factor)));

	if (factor < 1 && dampening >= 0.5 && dampening <= PG_UINT16_MAX &&
		error < survey->dampening_error)
	{
		survey->dampening = rint(dampening);
		survey->dampening_error = error;
	}
}

/*
 * Classic moves a row's usage towards its account's, by its part of the account's shares. The two
 * algorithms differ only below the first level, and only for a row that has siblings.
 */
static void
vote_on_algorithm(ShareSurvey *survey, const OpenAccount *level, const char *const *values)
{
	double part = figure(values, SHARE_NORM_SHARES) / level->norm_shares;
	double usage = figure(values, SHARE_RAW_USAGE) / survey->root.usage;
	double classic = usage + (level->effective_usage - usage) * part;
	double error = fabs(figure(values, SHARE_EFFECTIVE_USAGE) - classic);

	if (level == &survey->root || !(part < 0.999 && classic > 1e-4) || isnan(error))
		return;
	if (error <= classic * EFFECTIVE_USAGE_SLACK)
		survey->classic_votes++;
	else
		survey->oblivious_votes++;
}

static void
count_user(ShareSurvey *survey, const char *const *values)
{
	const char *user = values[SHARE_USER];
	double factor = figure(values, SHARE_FAIRSHARE);

	survey->users++;
	if (factor > 0)
	{
		survey->lowest_factor = Min(survey->lowest_factor, factor);
		survey->highest_factor = Max(survey->highest_factor, factor);
	}
	if (strcmp(user, "root") == 0)
		return;
	if (survey->first_user == NULL)
		survey->first_user = pstrdup(user);
	if (survey->first_factor == NULL && !isnan(factor))
		survey->first_factor = psprintf("user \"%s\" has the factor %g in account \"%s\"", user,
										factor, values[SHARE_ACCOUNT]);
	survey->has_other_users |= strcmp(user, survey->first_user) != 0;
}

static void
open_account(ShareSurvey *survey, const char *const *values)
{
	OpenAccount *above = survey->account;
	OpenAccount *account = above ? palloc(sizeof(OpenAccount)) : &survey->root;

	*account = (OpenAccount){pstrdup(values[SHARE_ACCOUNT]),
							 above,
							 above && values[SHARE_RAW_SHARES] == NULL ? above->level : account,
							 figure(values, SHARE_NORM_SHARES),
							 figure(values, SHARE_RAW_USAGE),
							 figure(values, SHARE_EFFECTIVE_USAGE),
							 .rounding = FRACTION_ERROR};
	survey->account = account;
}

static void
add_below(ShareSurvey *survey, OpenAccount *account, const char *const *values,
		  const char *norm_shares)
{
	account->rows++;
	account->usage_of_rows += figure(values, SHARE_RAW_USAGE);
	if (values[SHARE_RAW_SHARES] && values[SHARE_NORM_SHARES])
	{
		survey->has_norm_shares = true;
		account->level->norm_shares_of_level += figure(values, SHARE_NORM_SHARES);
		account->level->rounding += rounding_of(norm_shares);
		vote_on_algorithm(survey, account->level, values);
		measure_dampening(survey, values);
	}
	survey->has_level_fs |= figure(values, SHARE_LEVEL_FS) > 0;
	if (values[SHARE_USER])
		count_user(survey, values);
	else
		survey->accounts_have_factors |= figure(values, SHARE_FAIRSHARE) > 0;
}

void
share_survey_add(ShareSurvey *survey, const char *const *values, const char *norm_shares)
{
	MemoryContext old = MemoryContextSwitchTo(survey->context);
	const char *above = values[values[SHARE_USER] ? SHARE_ACCOUNT : SHARE_PARENT];

	while (above && survey->account && strcmp(survey->account->name, above) != 0)
		close_account(survey);
	if (above ? survey->account == NULL : survey->root.level != NULL)
		survey->is_disordered = true;
	if (!survey->is_disordered && above)
		add_below(survey, survey->account, values, norm_shares);
	if (!survey->is_disordered && values[SHARE_USER] == NULL)
		open_account(survey, values);
	MemoryContextSwitchTo(old);
}

/* Fair Tree gives the first of N users the factor 1, and the last at least 1 / N. */
static bool
factors_imply_more_users(const ShareSurvey *survey)
{
	double rank = survey->lowest_factor * survey->users;

	return survey->highest_factor > 0 &&
		   (survey->highest_factor < 1 - FRACTION_ERROR ||
			fabs(rank - rint(rank)) > 0.01 + survey->users * FRACTION_ERROR || rank < 0.5);
}

static const char *
find_missing(const ShareSurvey *survey, bool is_fair_tree)
{
	if (survey->is_disordered)
		return NULL;
	if (survey->shares_gap)
		return survey->shares_gap;
	if (is_fair_tree && (survey->usage_gap || survey->has_empty_account || survey->users == 1) &&
		factors_imply_more_users(survey))
		return psprintf("its factors are ranks among more than its %d user%s", survey->users,
						survey->users == 1 ? "" : "s");
	if (survey->has_other_users &&
		(survey->has_norm_shares || (is_fair_tree && survey->highest_factor > 0)))
		return NULL;
	return survey->usage_gap;
}

ShareFindings
share_survey_end(ShareSurvey *survey)
{
	bool is_fair_tree = survey->has_level_fs || survey->root.norm_shares == 0 ||
						!(survey->accounts_have_factors || survey->root.norm_shares == 1);

	while (survey->account)
		close_account(survey);
	if (is_fair_tree)
		return (ShareFindings){find_missing(survey, true), survey->first_factor, "", "1"};

	/* Where usage is in proportion to the shares, a row fits both. */
	return (ShareFindings){find_missing(survey, false), survey->first_factor,
						   survey->oblivious_votes * 2 > survey->classic_votes
							   ? "DEPTH_OBLIVIOUS,NO_FAIR_TREE"
							   : "NO_FAIR_TREE",
						   psprintf("%.0f", survey->dampening)};
}
