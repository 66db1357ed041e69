CREATE TABLE "daybreak"."journal_exports" (
	"number" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."journal_exports_number_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"job_id" integer NOT NULL,
	"date" date NOT NULL,
	"entry" jsonb NOT NULL,
	"exported_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."line_totals" (
	"source_id" integer NOT NULL,
	"account" text NOT NULL,
	"kind" text NOT NULL,
	"currency" text NOT NULL,
	"rows" integer NOT NULL,
	"amount" numeric NOT NULL,
	"fee" numeric NOT NULL,
	"deducted" numeric NOT NULL,
	CONSTRAINT "line_totals_source_id_account_kind_currency_pk" PRIMARY KEY("source_id","account","kind","currency")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."fee_overcharges" (
	"run_id" integer NOT NULL,
	"row_id" bigint NOT NULL,
	"source" text NOT NULL,
	"line" integer NOT NULL,
	"date" date NOT NULL,
	"reference" text NOT NULL,
	"amount" numeric NOT NULL,
	"currency" text NOT NULL,
	"fee" numeric NOT NULL,
	"agreed" numeric NOT NULL,
	CONSTRAINT "fee_overcharges_run_id_row_id_pk" PRIMARY KEY("run_id","row_id")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."row_names" (
	"source_id" integer NOT NULL,
	"part" smallint NOT NULL,
	"hashes" integer[] NOT NULL,
	CONSTRAINT "row_names_source_id_part_pk" PRIMARY KEY("source_id","part")
);
--> statement-breakpoint
DROP INDEX "daybreak"."movements_run_id_index";--> statement-breakpoint
ALTER TABLE "daybreak"."match_adjustments" DROP CONSTRAINT "match_adjustments_run_id_match_kind_currency_pk";--> statement-breakpoint
ALTER TABLE "daybreak"."movements" ALTER COLUMN "apart" SET DATA TYPE integer[] USING CASE WHEN apart IS NOT NULL THEN ARRAY[apart] END;--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" ALTER COLUMN "apart" SET DATA TYPE integer[] USING CASE WHEN apart IS NOT NULL THEN ARRAY[apart] END;--> statement-breakpoint
ALTER TABLE "daybreak"."match_adjustments" ADD COLUMN "id" bigint PRIMARY KEY NOT NULL GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."match_adjustments_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1);--> statement-breakpoint
ALTER TABLE "daybreak"."match_adjustments" ADD COLUMN "is_reversal" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD COLUMN "needs_copy" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD COLUMN "figures" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."decisions" ADD COLUMN "login" text;--> statement-breakpoint
ALTER TABLE "daybreak"."decisions" ADD COLUMN "identity" text DEFAULT 'unverified' NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."decisions" ADD COLUMN "terms" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."movements" ADD COLUMN "is_part" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."movements" ADD COLUMN "repeats" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."movements" ADD COLUMN "whole" numeric;--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" ADD COLUMN "whole" numeric;--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD COLUMN "are_names_indexed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."journal_exports" ADD CONSTRAINT "journal_exports_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "daybreak"."jobs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."line_totals" ADD CONSTRAINT "line_totals_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "daybreak"."sources"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."fee_overcharges" ADD CONSTRAINT "fee_overcharges_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."row_names" ADD CONSTRAINT "row_names_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "daybreak"."sources"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "journal_exports_job_id_date_index" ON "daybreak"."journal_exports" USING btree ("job_id","date");--> statement-breakpoint
CREATE INDEX "row_names_hashes_index" ON "daybreak"."row_names" USING gin ("hashes") WITH (fastupdate=false);--> statement-breakpoint
CREATE INDEX "match_adjustments_run_id_index" ON "daybreak"."match_adjustments" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "match_adjustments_match_index" ON "daybreak"."match_adjustments" USING btree ("match");--> statement-breakpoint
CREATE INDEX "decisions_job_id_action_index" ON "daybreak"."decisions" USING btree ("job_id","action");--> statement-breakpoint
CREATE INDEX "decisions_names_index" ON "daybreak"."decisions" USING gin ((jsonb_path_query_array(rows, '$[*].tag') || jsonb_path_query_array(rows, '$[*].reference')));--> statement-breakpoint
CREATE INDEX "movements_run_id_type_index" ON "daybreak"."movements" USING btree ("run_id","type");--> statement-breakpoint
CREATE INDEX "movements_row_id_index" ON "daybreak"."movements" USING btree ("row_id");--> statement-breakpoint
CREATE INDEX "movements_match_index" ON "daybreak"."movements" USING btree ("match");--> statement-breakpoint
CREATE INDEX "movements_decision_index" ON "daybreak"."movements" USING btree ("decision_id") WHERE decision_id is not null;--> statement-breakpoint
CREATE INDEX "movements_parts_index" ON "daybreak"."movements" USING btree ("run_id") WHERE whole is not null;--> statement-breakpoint

-- Each difference gets a kind. What was matched across currencies was converted.
UPDATE daybreak.match_adjustments a SET kind = CASE
	WHEN EXISTS (SELECT FROM daybreak.movements m WHERE m.match = a.match AND m.currency <> a.currency) THEN 'conversion'
	WHEN kind = 'tolerance' THEN 'rounding' ELSE 'write-off' END;--> statement-breakpoint
INSERT INTO daybreak.match_adjustments (run_id, effective, is_reversal, match, kind, currency, amount)
SELECT undoing.run_id, undoing.effective, true, match, kind, currency, -amount
FROM (SELECT DISTINCT u.run_id, u.effective, m.match FROM daybreak.movements u JOIN daybreak.movements m ON m.id = u.undoes) AS undoing
JOIN daybreak.match_adjustments USING (match);--> statement-breakpoint

INSERT INTO daybreak.line_totals (source_id, account, kind, currency, rows, amount, fee, deducted)
SELECT source_id,
	coalesce(regexp_replace(upper(regexp_replace(details ->> 'account', '\s', '', 'g')),
		'^(?:[A-Z0-9]{8,11}/)?([A-Z]{2}[0-9]{2}[A-Z0-9]{7,}[0-9])(?:/?[A-Z]{3})?$', '\1'), ''),
	coalesce(details ->> 'kind', ''), currency, count(*), sum(amount), sum(coalesce((details ->> 'fee')::numeric, 0)),
	sum(coalesce(amount - (details ->> 'net')::numeric, (details ->> 'fee')::numeric, 0))
FROM daybreak.rows
WHERE source_id = ANY (ARRAY(
	SELECT DISTINCT source_id FROM daybreak.row_blocks JOIN daybreak.sources s ON s.id = source_id WHERE details IS NOT NULL AND s.file IS NOT NULL))
GROUP BY 1, 2, 3, 4;--> statement-breakpoint

CREATE OR REPLACE VIEW "daybreak"."report_movements" AS
SELECT app, job, date, side, currency, movement, rule, sum(rows)::bigint AS rows, sum(amount) AS amount FROM (
	SELECT app, job, d.date, s.side, b.currency, CASE WHEN f.opens_day IS NULL THEN 'new' ELSE 'opening' END AS movement,
		NULL AS rule, b.rows, b.total AS amount
	FROM daybreak.report_days d JOIN daybreak.day_sources u USING (run_id)
	JOIN daybreak.sources s ON s.id = source_id AND NOT u.corrects JOIN daybreak.row_blocks b USING (source_id)
	LEFT JOIN daybreak.statement_readings r ON r.id = s.reading_id LEFT JOIN daybreak.statement_deliveries f ON f.id = r.delivery_id
	UNION ALL
	SELECT app, job, date, unnest(ARRAY['ours', 'theirs']), currency, 'matched', 'reference', -cardinality(ours), -total
	FROM daybreak.report_days JOIN daybreak.match_blocks USING (run_id)
	UNION ALL
	SELECT app, job, m.effective, m.side, m.currency,
		CASE m.type WHEN 'repeated' THEN 'new' WHEN 'added' THEN 'corrected' WHEN 'withdrawn' THEN 'corrected'
			WHEN 'reopened' THEN coalesce(undone.type, 'matched') ELSE m.type END,
		CASE WHEN m.undoes_run IS NOT NULL THEN 'reference' ELSE coalesce(undone.rule, m.rule) END,
		CASE WHEN m.is_part THEN 0 WHEN m.type IN ('reopened', 'added') THEN 1 ELSE -1 END,
		CASE WHEN m.type IN ('reopened', 'added') THEN m.amount ELSE -m.amount END
	FROM daybreak.report_days JOIN daybreak.movements m USING (run_id) LEFT JOIN daybreak.movements undone ON undone.id = m.undoes
) AS lines GROUP BY app, job, date, side, currency, movement, rule;--> statement-breakpoint

CREATE OR REPLACE VIEW "daybreak"."report_open_rows" AS
SELECT app, job, d.date AS as_of, tag AS id, o.side, o.date, kind,
	kind IN ('only_ours', 'only_theirs') AND NOT cancelled AND whole IS NULL AND (since > revision.in_transit_after OR EXISTS (
		SELECT FROM jsonb_to_recordset(revision.awaited -> o.side) AS awaited ("from" date, "to" date) WHERE since BETWEEN "from" AND "to")) AS pending,
	cancelled, reference, amount, currency, text, key AS row_id, s.name AS source, s.file ->> 'sha256' AS sha256,
	CASE WHEN key IS NULL THEN coalesce((details ->> 'line')::integer, (o.row_id & 4294967295)::integer) END AS line
FROM daybreak.report_days d JOIN daybreak.days revision USING (run_id)
CROSS JOIN unnest(revision.basis || revision.run_id) AS holder
JOIN daybreak.open_items o ON o.run_id = holder JOIN daybreak.sources s ON s.id = (o.row_id >> 32)::integer
WHERE CASE WHEN holder = d.run_id THEN coalesce(opened_on <= d.date, true) AND coalesce(closed_on > d.date, true) ELSE closed_on IS NULL END
	AND NOT EXISTS (
		SELECT FROM daybreak.ended_items e
		WHERE e.run_id = ANY (revision.basis || revision.run_id) AND (e.stored_by, e.row_id) = (o.run_id, o.row_id));--> statement-breakpoint

CREATE OR REPLACE VIEW "daybreak"."report_decisions" AS
SELECT app, j.name AS job, d.id, action, "by", at, reason, value, effective, rows, login, identity, terms, gaps
FROM daybreak.decisions d JOIN daybreak.jobs j ON j.id = job_id;
