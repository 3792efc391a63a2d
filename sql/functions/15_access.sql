-- What views need to show an "own" role its own rows. See fairshare_grant().

CREATE OR REPLACE FUNCTION fairshare.viewer() RETURNS text
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'fairshare_viewer';
COMMENT ON FUNCTION fairshare.viewer IS 'The one user whose rows the caller may see; NULL if it may see all';

CREATE OR REPLACE FUNCTION fairshare.may_see_support(internal) RETURNS internal
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'fairshare_may_see_support';
COMMENT ON FUNCTION fairshare.may_see_support IS 'Tells the planner how many rows may_see() passes';

CREATE OR REPLACE FUNCTION fairshare.may_see(user_name text, association_key text) RETURNS boolean
LANGUAGE c STABLE PARALLEL RESTRICTED SUPPORT fairshare.may_see_support
AS 'MODULE_PATHNAME', 'fairshare_may_see';
COMMENT ON FUNCTION fairshare.may_see IS 'Whether the caller may see this association: all, or its own and the accounts above them';
