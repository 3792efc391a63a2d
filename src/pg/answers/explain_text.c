/*
 * explain_text.c
 *	  The sentences of fairshare_explain(). They speak to the user, in names and numbers.
 *
 * A viewer who may see only their own rows is told no sibling's name, and no tie: a tie would give
 * away that sibling's usage.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "pg/answers/explain.h"

#define NAMES_SHOWN 3

/* The grammar of a sentence about the user, or about an account above them. */
typedef struct Grammar
{
	const char *name;
	const char *has;
	const char *it;
	const char *its;
} Grammar;

static Grammar
grammar_of(const TreeNode *node)
{
	if (node->user)
		return (Grammar){"You", "have", "you", "your"};
	return (Grammar){node->account, "has", "it", "its"};
}

static const char *
name_of(const TreeNode *node)
{
	if (node->partition)
		return psprintf("%s (partition %s)", node->user, node->partition);
	if (node->user)
		return strcmp(node->user, ROOT_ACCOUNT) == 0 ? "user root" : node->user;
	return node->parent == NO_NODE ? "the cluster" : node->account;
}

/* Rounding must not turn some into none, or most into all. */
static const char *
percent(LongDouble part)
{
	if (part <= 0 || part >= 1)
		return psprintf("%.0f%%", (double) (100 * part));
	if (part < 0.00001)
		return "under 0.001%";
	if (part > 0.999)
		return "over 99.9%";
	return psprintf(part < 0.01 ? "%.2g%%" : "%.1f%%", (double) (100 * part));
}

static const char *
times(LongDouble ratio)
{
	if (ratio > 0 && ratio < 0.01)
		return "under 0.01 times";
	return psprintf(ratio < 100 ? "%.2f times" : "%.0f times", (double) ratio);
}

static const char *
ordinal(int number)
{
	static const char *const endings[] = {"th", "st", "nd", "rd"};
	bool is_regular = number % 10 > 3 || number % 100 / 10 == 1;

	return psprintf("%d%s", number, endings[is_regular ? 0 : number % 10]);
}

/* EffectvUsage over NormShares: 1 is exactly one's share, under every algorithm. */
static LongDouble
use_of_share(const TreeNode *node)
{
	return usage_ratio(node->effective_usage, node->norm_shares);
}

/* Naming a rival that has run nothing would suggest that it takes the cluster from the user. */
static void
append_rivals(StringInfo text, const char *lead, List *rivals, bool name_idle)
{
	List *parts = NIL;
	List *active = NIL;
	int idle;
	int named;
	ListCell *cell;

	foreach(cell, rivals)
		if (name_idle || ((const TreeNode *) lfirst(cell))->usage > 0)
			active = lappend(active, lfirst(cell));
	idle = list_length(rivals) - list_length(active);
	named = list_length(active) > NAMES_SHOWN ? NAMES_SHOWN - 1 : list_length(active);

	for (int i = 0; i < named; i++)
		parts = lappend(parts, pstrdup(name_of(list_nth(active, i))));
	if (named < list_length(active))
		parts = lappend(parts, psprintf("%d others", list_length(active) - named));
	if (idle > 0)
		parts = lappend(parts, psprintf("%d with no usage", idle));

	foreach(cell, parts)
	{
		int i = foreach_current_index(cell);
		const char *joint = i == list_length(parts) - 1 ? " and " : ", ";

		appendStringInfo(text, "%s%s", i == 0 ? lead : joint, (char *) lfirst(cell));
	}
}

static void
describe_root(StringInfo text, const Explanation *explanation)
{
	static const char *const methods[] = {
		[ALGORITHM_FAIR_TREE] = "Fair Tree: at each level, whoever has used the least of their "
								"share goes first, with all of their users",
		[ALGORITHM_CLASSIC] = "the classic formula: usage counts against the share of the whole "
							  "cluster, and everyone bears a part of their account's",
		[ALGORITHM_DEPTH_OBLIVIOUS] = "the depth-oblivious formula: each level takes its "
									  "account's standing, and moves it by its own usage",
	};
	int count = explanation->tree->nodes[0].user_count;

	appendStringInfo(text, "Cluster %s ranks its %d user%s by %s.", explanation->site->cluster,
					 count, count == 1 ? "" : "s",
					 methods[settings_algorithm(explanation->settings)]);
	if (!explanation->settings->multifactor)
		appendStringInfoString(text, " Its PriorityType is priority/basic, so Slurm ignores this.");
}

static void
describe_place(StringInfo text, const Explanation *explanation, const Level *level)
{
	if (level->sibling_count == 1)
	{
		appendStringInfoString(text, " Nobody else competes there.");
		return;
	}

	appendStringInfo(text, " That puts %s %s of %d", grammar_of(level->node).it,
					 ordinal(list_length(level->better) + 1), level->sibling_count);
	if (explanation->site->viewer == NULL)
	{
		append_rivals(text, ", behind ", level->better, false);
		append_rivals(text, ", tied with ", level->tied, true);
		if (level->tied != NIL && level->node->user == NULL)
			appendStringInfoString(text, " (in a tie, users go first, then accounts by name)");
	}
	appendStringInfoChar(text, '.');
	if (level->users_ahead > 0)
		appendStringInfo(text, " Here %d user%s ahead of you.", level->users_ahead,
						 level->users_ahead == 1 ? " gets" : "s get");
}

static void
describe_fair_tree(StringInfo text, const Explanation *explanation, const Level *level)
{
	const TreeNode *node = level->node;
	const char *within = name_of(level->within);
	Grammar subject = grammar_of(node);

	appendStringInfo(text, "%s %s ", subject.name, subject.has);
	if (level->sibling_count == 0)
	{
		appendStringInfo(text,
						 "Fairshare=parent, so this level does not count: all that is in it "
						 "competes directly in %s.",
						 within);
		return;
	}

	if (node->shares == SHARES_PARENT)
		appendStringInfo(text, "Fairshare=parent, so in %s you count as having no usage.", within);
	else if (node->shares == 0)
		appendStringInfo(text, "zero shares in %s, which means last place whatever the usage.",
						 within);
	else if (node->usage == 0)
		appendStringInfo(text, "%s of the shares in %s and no usage.", percent(node->norm_shares),
						 within);
	else
		appendStringInfo(text, "%s of the shares in %s and %s of the usage, %s %s share.",
						 percent(node->norm_shares), within, percent(node->effective_usage),
						 times(use_of_share(node)), subject.its);
	describe_place(text, explanation, level);
}

/* The tie through which users share a rank can lie far above them. */
static void
describe_shared_rank(StringInfo text, const Explanation *explanation)
{
	const Tree *tree = explanation->tree;
	const TreeNode *user = explanation->user;
	const TreeNode *joined = user;
	const int *entry;
	int sharing = 0;

	for (const TreeNode *node = tree->nodes; node < tree->nodes + tree->count; node++)
		if (node->rank == user->rank && node != user)
		{
			sharing++;
			if (user->position < user->rank && node->position == user->position + 1)
				joined = node;
		}
	if (sharing == 0)
		return;

	/* The first of a group is joined only because its account is. */
	for (;; joined = &tree->nodes[joined->effective_parent])
	{
		entry = &tree->competitors[tree->nodes[joined->effective_parent].first_competitor];
		if (&tree->nodes[*entry] != joined)
			break;
	}
	while (&tree->nodes[entry[1]] != joined)
		entry++;

	appendStringInfo(text, " You share your rank with %d other user%s", sharing,
					 sharing == 1 ? "" : "s");
	if (joined->user == NULL)
		appendStringInfo(text, ", through the tie of %s and %s", name_of(&tree->nodes[*entry]),
						 name_of(joined));
	appendStringInfoChar(text, '.');
}

static void
describe_formula_step(StringInfo text, const Explanation *explanation, const Level *level)
{
	const Tree *tree = explanation->tree;
	const TreeNode *node = level->node;
	const TreeNode *within = level->within;
	const char *part = percent(tree_part(tree, node));
	const char *usage = percent(usage_ratio(node->usage, tree->nodes[0].usage));
	Grammar subject = grammar_of(node);

	appendStringInfo(text, "%s %s ", subject.name, subject.has);
	if (node->shares == SHARES_PARENT)
		appendStringInfo(text, "Fairshare=parent, and so the share of %s: %s.", name_of(within),
						 percent(node->norm_shares));
	else if (node->shares == 0)
		appendStringInfo(text, "zero shares in %s, and %s of all usage.", name_of(within), usage);
	else if (within->parent == NO_NODE)
		appendStringInfo(text, "%s of all shares and %s of all usage.", part, usage);
	else
		appendStringInfo(text, "%s of the shares in %s, so %s of all shares, and %s of all usage.",
						 part, name_of(within), percent(node->norm_shares), usage);

	if (within->parent == NO_NODE)
		appendStringInfo(text, " At the top level, %s usage counts as it is", subject.its);
	else if (node->shares == SHARES_PARENT ||
			 (settings_algorithm(explanation->settings) == ALGORITHM_CLASSIC &&
			  within->level_shares == 0))
		appendStringInfo(text, " The usage of %s counts in place of %s own", name_of(within),
						 subject.its);
	else if (settings_algorithm(explanation->settings) == ALGORITHM_CLASSIC)
		appendStringInfo(text, " That usage is moved %s of the way to the %s of %s", part,
						 percent(within->effective_usage), name_of(within));
	else if (use_of_share(node) == 0 || use_of_share(within) == 0)
		appendStringInfoString(text, " That usage counts as it is");
	else
	{
		LongDouble change = use_of_share(node) / use_of_share(within);

		appendStringInfo(
			text,
			" %s stands at %s its share, and %s usage beside the others there makes it %s that%s",
			name_of(within), times(use_of_share(within)), subject.its, times(change),
			(change > 1) != (use_of_share(within) > 1) ? " (softened, as they pull opposite ways)"
													   : "");
	}

	appendStringInfo(text, ": an effective usage of %s", percent(node->effective_usage));
	if (node->norm_shares > 0)
		appendStringInfo(text, ", %s %s share", times(use_of_share(node)), subject.its);
	appendStringInfoChar(text, '.');
}

static void
describe_factor(StringInfo text, const Explanation *explanation)
{
	const TreeNode *user = explanation->user;
	int count = explanation->tree->nodes[0].user_count;
	long long dampening = explanation->settings->dampening;
	const char *ahead = psprintf("%d of %d users %s ahead of you", user->rank - 1, count,
								 user->rank == 2 ? "is" : "are");

	if (settings_algorithm(explanation->settings) == ALGORITHM_FAIR_TREE)
	{
		if (explanation->site->viewer == NULL)
			describe_shared_rank(text, explanation);
		appendStringInfo(text, " %s, so your factor is %d/%d = %.6f.", ahead,
						 count - user->rank + 1, count, user->fairshare);
	}
	else if (user->norm_shares == 0)
		appendStringInfo(text, " With zero shares your factor is 0, and %s.", ahead);
	else
		appendStringInfo(
			text,
			" The factor starts at 1 and halves %s, so yours is 2^(-%.6f/%.6f%s) = "
			"%.6f, and %s.",
			dampening == 1 ? "each time you use your share"
						   : psprintf("for each %lld times your share (the dampening)", dampening),
			(double) user->effective_usage, user->norm_shares,
			dampening == 1 ? "" : psprintf("/%lld", dampening), user->fairshare, ahead);
}

/* Why one of two rivals stands where it does. */
static const char *
reason_of(const TreeNode *node, bool is_you)
{
	const char *lead = is_you ? "you have" : psprintf("%s has", name_of(node));

	if (node->shares == SHARES_PARENT)
		return psprintf("%s Fairshare=parent", lead);
	if (node->norm_shares == 0)
		return psprintf("%s zero shares", lead);
	if (node->effective_usage == 0)
		return psprintf("%s no usage", lead);
	return psprintf("%s used %s %s share", lead, times(use_of_share(node)),
					is_you		 ? "your"
					: node->user ? "their"
								 : "its");
}

/* How a sentence begins whose end goes against what the two users' own usage suggests. */
static const char *
surprise(const Explanation *explanation, bool is_behind, const char *other)
{
	LongDouble yours = explanation->user->usage;
	LongDouble theirs = explanation->versus->usage;

	if (is_behind && yours == 0 &&
		eras_last_reset(explanation->site->eras, explanation->as_of, explanation->site->zone) ==
			SECONDS_MIN)
		return "You ran nothing, but ";
	if (is_behind ? yours < theirs : yours > theirs)
		return psprintf("You used %s than %s, but ", is_behind ? "less" : "more", other);
	return "";
}

static void
describe_parting(StringInfo text, const Explanation *explanation, const Level *level)
{
	const TreeNode *user = explanation->user;
	const TreeNode *versus = explanation->versus;
	const TreeNode *node = level->node;
	bool is_fair_tree = settings_algorithm(explanation->settings) == ALGORITHM_FAIR_TREE;
	bool is_tie = list_member_ptr(level->tied, level->rival);
	bool is_behind = list_member_ptr(level->better, level->rival);
	const char *other = strcmp(user->user, versus->user) == 0
							? psprintf("%s in %s", name_of(versus), versus->account)
							: name_of(versus);
	const char *lead = is_tie ? "" : surprise(explanation, is_behind, other);
	const char *you = lead[0] ? "you are" : "You are";
	const char *relation = is_behind ? "behind" : "ahead of";

	appendStringInfo(text, " %s%s %s %s.", lead,
					 node->user ? you : psprintf("%s is", node->account),
					 is_tie ? "tied with" : relation, name_of(level->rival));
	appendStringInfo(text, " This is where you part from %s: %s, and %s.", other,
					 reason_of(node, node == user), reason_of(level->rival, false));

	if (!is_fair_tree)
		appendStringInfo(text,
						 " Under this formula every level counts: your factor is %.6f, and that "
						 "of %s is %.6f.",
						 user->fairshare, other, versus->fairshare);
	else if (user->rank == versus->rank)
		appendStringInfo(text, " A tie gives you both rank %d.", user->rank);
	else
		appendStringInfo(text, " So you have rank %d and %s has rank %d%s.", user->rank, other,
						 versus->rank,
						 is_tie || (node == user && level->rival == versus)
							 ? ""
							 : "; no lower level can turn that around");
}

char *
describe_level(const Explanation *explanation, const Level *level)
{
	StringInfoData text;

	initStringInfo(&text);
	if (level->within == NULL)
		describe_root(&text, explanation);
	else if (settings_algorithm(explanation->settings) == ALGORITHM_FAIR_TREE)
		describe_fair_tree(&text, explanation, level);
	else
		describe_formula_step(&text, explanation, level);

	if (level->rival)
		describe_parting(&text, explanation, level);
	if (level->node == explanation->user)
		describe_factor(&text, explanation);
	return text.data;
}
