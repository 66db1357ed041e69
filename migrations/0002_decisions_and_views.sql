CREATE FUNCTION "daybreak"."refuse_change"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE 'daybreak.decisions is append-only; make another decision to undo one';
END $$;--> statement-breakpoint
CREATE TRIGGER "append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "daybreak"."decisions"
	FOR EACH STATEMENT EXECUTE FUNCTION "daybreak"."refuse_change"();--> statement-breakpoint

-- The views named report_* are documented, and keep their columns from release to release.
-- The CASE keeps the planner from testing a date on other kinds of run, whose keys are any text.
CREATE VIEW "daybreak"."report_days" AS
SELECT j.app, j.name AS job, CASE WHEN d.run_id = r.id THEN r.key::date END AS date,
	r.revision, r.ended_at AS published_at, r.result AS summary, r.id AS run_id
FROM daybreak.runs r JOIN daybreak.days d ON d.run_id = r.id JOIN daybreak.jobs j ON j.id = r.job_id
WHERE r.state = 'finished' AND NOT EXISTS (
	SELECT FROM daybreak.runs later
	WHERE (later.job_id, later.key) = (r.job_id, r.key) AND later.revision > r.revision AND later.state = 'finished');--> statement-breakpoint

CREATE VIEW "daybreak"."report_movements" AS
SELECT app, job, date, side, currency, movement, rule, sum(rows)::bigint AS rows, sum(amount) AS amount FROM (
	SELECT app, job, d.date, s.side, b.currency, 'new' AS movement, NULL AS rule, b.rows, b.total AS amount
	FROM daybreak.report_days d JOIN daybreak.day_sources USING (run_id)
	JOIN daybreak.sources s ON s.id = source_id AND NOT s.corrects JOIN daybreak.row_blocks b USING (source_id)
	UNION ALL
	SELECT app, job, date, unnest(ARRAY['ours', 'theirs']), currency, 'matched', 'reference', -cardinality(ours), -total
	FROM daybreak.report_days JOIN daybreak.match_blocks USING (run_id)
	UNION ALL
	SELECT app, job, m.effective, m.side, m.currency,
		CASE m.type WHEN 'repeated' THEN 'new' WHEN 'added' THEN 'corrected' WHEN 'withdrawn' THEN 'corrected'
			WHEN 'reopened' THEN coalesce(undone.type, 'matched') ELSE m.type END,
		CASE WHEN m.undoes_run IS NOT NULL THEN 'reference' ELSE coalesce(undone.rule, m.rule) END,
		CASE WHEN m.type IN ('reopened', 'added') THEN 1 ELSE -1 END,
		CASE WHEN m.type IN ('reopened', 'added') THEN m.amount ELSE -m.amount END
	FROM daybreak.report_days JOIN daybreak.movements m USING (run_id) LEFT JOIN daybreak.movements undone ON undone.id = m.undoes
) AS lines GROUP BY app, job, date, side, currency, movement, rule;--> statement-breakpoint

CREATE VIEW "daybreak"."report_open_rows" AS
SELECT app, job, d.date AS as_of, tag AS id, o.side, o.date, kind, pending, cancelled, reference, amount, currency, text,
	key AS row_id, s.name AS source, s.file ->> 'sha256' AS sha256,
	CASE WHEN key IS NULL THEN coalesce((details ->> 'line')::integer, (o.row_id & 4294967295)::integer) END AS line
FROM daybreak.report_days d JOIN daybreak.open_items o USING (run_id) JOIN daybreak.sources s ON s.id = (o.row_id >> 32)::integer
WHERE coalesce(opened_on <= d.date, true) AND coalesce(closed_on > d.date, true);--> statement-breakpoint

CREATE VIEW "daybreak"."report_decisions" AS
SELECT app, j.name AS job, d.id, action, "by", at, reason, value, effective, rows
FROM daybreak.decisions d JOIN daybreak.jobs j ON j.id = job_id;
