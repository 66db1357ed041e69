CREATE TABLE "daybreak"."statement_deliveries" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."statement_deliveries_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"job_id" integer NOT NULL,
	"side" text NOT NULL,
	"source" text NOT NULL,
	"name" text NOT NULL,
	"origin" text NOT NULL,
	"named_date" date,
	"keeps_day" boolean DEFAULT false NOT NULL,
	"opens_day" date,
	"format" text,
	"survey" jsonb,
	"size" bigint,
	"stamp" text,
	"is_whole" boolean DEFAULT false NOT NULL,
	"taken_at" timestamp with time zone NOT NULL,
	"taken_for" date,
	"seen_at" timestamp with time zone NOT NULL,
	"refusal" jsonb,
	"withdrawn_by" integer
);
--> statement-breakpoint
CREATE TABLE "daybreak"."statement_blocks" (
	"delivery_id" integer NOT NULL,
	"number" integer NOT NULL,
	"bytes" "bytea" NOT NULL,
	CONSTRAINT "statement_blocks_delivery_id_number_pk" PRIMARY KEY("delivery_id","number")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."statement_readings" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."statement_readings_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"delivery_id" integer NOT NULL,
	"run_id" integer,
	"settings" text NOT NULL,
	"remembered" jsonb,
	"execution" text NOT NULL,
	"read_at" timestamp with time zone,
	"facts" jsonb,
	"is_compared" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."match_adjustments" (
	"run_id" integer NOT NULL,
	"match" uuid NOT NULL,
	"effective" date NOT NULL,
	"kind" text NOT NULL,
	"currency" text NOT NULL,
	"amount" numeric NOT NULL,
	CONSTRAINT "match_adjustments_run_id_match_kind_currency_pk" PRIMARY KEY("run_id","match","kind","currency")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."ended_items" (
	"run_id" integer NOT NULL,
	"stored_by" integer NOT NULL,
	"row_id" bigint NOT NULL,
	CONSTRAINT "ended_items_run_id_stored_by_row_id_pk" PRIMARY KEY("run_id","stored_by","row_id")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."rejected_rows" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."rejected_rows_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"source_id" integer NOT NULL,
	"item" text NOT NULL,
	"reason" text NOT NULL,
	"content" text
);
--> statement-breakpoint
CREATE TABLE "daybreak"."row_keys" (
	"hash" bigint NOT NULL,
	"source_id" integer NOT NULL,
	CONSTRAINT "row_keys_hash_source_id_pk" PRIMARY KEY("hash","source_id")
);
--> statement-breakpoint
DROP INDEX "daybreak"."sources_sha256_index";--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ALTER COLUMN "run_id" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."day_sources" ADD COLUMN "corrects" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD COLUMN "corrected" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD COLUMN "awaited" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD COLUMN "in_transit_after" date;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD COLUMN "basis" integer[];--> statement-breakpoint
ALTER TABLE "daybreak"."decisions" ADD COLUMN "has_shared_ids" boolean DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."decisions" ALTER COLUMN "has_shared_ids" SET DEFAULT false;--> statement-breakpoint
ALTER TABLE "daybreak"."decisions" ADD COLUMN "gaps" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD COLUMN "shares" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" ADD COLUMN "ties" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD COLUMN "reading_id" integer;--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD COLUMN "rows" integer;--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD COLUMN "key_range" text[];--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD COLUMN "is_indexed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."statement_deliveries" ADD CONSTRAINT "statement_deliveries_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "daybreak"."jobs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."statement_blocks" ADD CONSTRAINT "statement_blocks_delivery_id_statement_deliveries_id_fk" FOREIGN KEY ("delivery_id") REFERENCES "daybreak"."statement_deliveries"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."statement_readings" ADD CONSTRAINT "statement_readings_delivery_id_statement_deliveries_id_fk" FOREIGN KEY ("delivery_id") REFERENCES "daybreak"."statement_deliveries"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."statement_readings" ADD CONSTRAINT "statement_readings_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."match_adjustments" ADD CONSTRAINT "match_adjustments_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."ended_items" ADD CONSTRAINT "ended_items_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."rejected_rows" ADD CONSTRAINT "rejected_rows_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "daybreak"."sources"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "statement_deliveries_job_id_index" ON "daybreak"."statement_deliveries" USING btree ("job_id");--> statement-breakpoint
CREATE INDEX "statement_readings_delivery_id_index" ON "daybreak"."statement_readings" USING btree ("delivery_id");--> statement-breakpoint
CREATE INDEX "statement_readings_run_id_index" ON "daybreak"."statement_readings" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "rejected_rows_source_id_index" ON "daybreak"."rejected_rows" USING btree ("source_id");--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD CONSTRAINT "sources_reading_id_statement_readings_id_fk" FOREIGN KEY ("reading_id") REFERENCES "daybreak"."statement_readings"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "sources_reading_id_index" ON "daybreak"."sources" USING btree ("reading_id");--> statement-breakpoint

-- The blocks are compressed already.
ALTER TABLE daybreak.statement_blocks ALTER COLUMN bytes SET STORAGE EXTERNAL;--> statement-breakpoint

-- A day that was under way is planned anew, as its files have not been taken yet.
DELETE FROM daybreak.days d USING daybreak.runs r WHERE r.id = d.run_id AND r.state <> 'finished';--> statement-breakpoint

UPDATE daybreak.day_sources d SET corrects = true FROM daybreak.sources s WHERE s.id = d.source_id AND s.corrects;--> statement-breakpoint
UPDATE daybreak.days d SET corrected = found.places
FROM (
	SELECT u.run_id, jsonb_agg(DISTINCT jsonb_build_object('side', s.side, 'date', s.date)) AS places
	FROM daybreak.day_sources u JOIN daybreak.sources s ON s.id = u.source_id WHERE u.corrects GROUP BY 1) AS found
WHERE found.run_id = d.run_id;--> statement-breakpoint

-- What a source's checkpoint knew of it now stands with the source.
UPDATE daybreak.sources s SET rows = coalesce(
	(SELECT c.rows FROM daybreak.checkpoints c WHERE (c.run_id, c.step, c.part) = (s.run_id, 'read ' || s.side, s.id)),
	(SELECT sum(b.rows) FROM daybreak.row_blocks b WHERE b.source_id = s.id), 0)
WHERE s.totals IS NOT NULL;--> statement-breakpoint
INSERT INTO daybreak.rejected_rows (source_id, item, reason, content)
SELECT s.id, a.item, a.reason, a.content
FROM daybreak.sources s JOIN daybreak.checkpoints c ON (c.run_id, c.step, c.part) = (s.run_id, 'read ' || s.side, s.id)
JOIN daybreak.set_aside a ON a.checkpoint_id = c.id ORDER BY a.id;--> statement-breakpoint

-- Each file of the last reading of each published date becomes a delivery, known by its hash, whose lines keep their
-- day. The delivery and its reading get the id of the source. A run adds the bytes if the file is still there.
WITH readings_of_dates AS (
	SELECT DISTINCT ON (r.job_id, s.side, s.date) r.job_id, array_agg(s.id) AS ids, min(r.ended_at) AS read_at
	FROM daybreak.report_days d JOIN daybreak.runs r ON r.id = d.run_id JOIN daybreak.day_sources u ON u.run_id = r.id
	JOIN daybreak.sources s ON s.id = u.source_id AND s.file IS NOT NULL
	GROUP BY r.job_id, s.side, s.date, r.id ORDER BY r.job_id, s.side, s.date, max(s.id) DESC)
INSERT INTO daybreak.statement_deliveries (id, job_id, side, source, name, origin, named_date, keeps_day, survey, is_whole, taken_at, seen_at)
OVERRIDING SYSTEM VALUE
SELECT s.id, job_id, s.side, s.side, s.name, '', s.date, true, s.file - 'stamp', true, read_at, read_at
FROM (SELECT job_id, read_at, unnest(ids) AS id FROM readings_of_dates) AS files JOIN daybreak.sources s USING (id);--> statement-breakpoint
INSERT INTO daybreak.statement_readings (id, delivery_id, settings, execution, read_at, is_compared, facts)
OVERRIDING SYSTEM VALUE
SELECT s.id, s.id, s.fingerprint, '0.1.0', d.taken_at, true, jsonb_build_object(
	'format', 'unknown', 'isDatedByLines', false, 'isInterim', false, 'hasIdentities', coalesce(s.facts ? 'identified', false),
	'rejected', (SELECT count(*) FROM daybreak.rejected_rows WHERE source_id = s.id), 'summaryDate', s.date,
	'covers', (
		SELECT jsonb_agg(section || jsonb_build_object('from', s.date, 'to', s.date))
		FROM jsonb_array_elements(coalesce(nullif(s.facts -> 'sections', '[]'), '[{"account": ""}]')) AS section))
FROM daybreak.statement_deliveries d JOIN daybreak.sources s USING (id);--> statement-breakpoint
UPDATE daybreak.sources s SET reading_id = r.id, run_id = NULL, facts = s.facts - 'sections' FROM daybreak.statement_readings r WHERE r.id = s.id;--> statement-breakpoint
SELECT setval('daybreak.statement_deliveries_id_seq', max(id)), setval('daybreak.statement_readings_id_seq', max(id)) FROM daybreak.statement_deliveries;--> statement-breakpoint

-- Each revision stored all its open items, so none carries any. Which were in transit follows from one date.
UPDATE daybreak.days d SET basis = '{}', in_transit_after = (
	SELECT coalesce(min(o.since) FILTER (WHERE o.pending) - 1, greatest(max(o.since), (SELECT key::date FROM daybreak.runs WHERE id = d.run_id)))
	FROM daybreak.open_items o WHERE o.run_id = d.run_id);--> statement-breakpoint
ALTER TABLE daybreak.days ALTER COLUMN in_transit_after SET NOT NULL;--> statement-breakpoint
UPDATE daybreak.open_items SET ties = jsonb_build_object('-1', jsonb_build_object('claim', claim, 'ids', candidates))
WHERE candidates IS NOT NULL;--> statement-breakpoint

-- Of the open rows that say just the same, the first keeps the id that they shared.
UPDATE daybreak.open_items o SET tag = o.tag || '-' || twins.nth
FROM (
	SELECT * FROM (
		SELECT run_id, row_id, row_number() OVER (PARTITION BY run_id, tag ORDER BY bool_and(closed_on IS NOT NULL), row_id) AS nth
		FROM daybreak.open_items GROUP BY run_id, tag, row_id) AS numbered
	WHERE nth > 1) AS twins
WHERE (o.run_id, o.row_id) = (twins.run_id, twins.row_id);--> statement-breakpoint

INSERT INTO daybreak.match_adjustments (run_id, match, effective, kind, currency, amount)
SELECT run_id, match, effective, CASE WHEN decision_id IS NULL THEN 'tolerance' ELSE 'unnamed' END, currency,
	sum(CASE side WHEN 'ours' THEN -amount ELSE amount END)
FROM daybreak.movements WHERE type = 'matched' GROUP BY 1, 2, 3, 4, 5
HAVING sum(CASE side WHEN 'ours' THEN -amount ELSE amount END) <> 0;--> statement-breakpoint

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
		CASE WHEN m.type IN ('reopened', 'added') THEN 1 ELSE -1 END,
		CASE WHEN m.type IN ('reopened', 'added') THEN m.amount ELSE -m.amount END
	FROM daybreak.report_days JOIN daybreak.movements m USING (run_id) LEFT JOIN daybreak.movements undone ON undone.id = m.undoes
) AS lines GROUP BY app, job, date, side, currency, movement, rule;--> statement-breakpoint

CREATE OR REPLACE VIEW "daybreak"."report_open_rows" AS
SELECT app, job, d.date AS as_of, tag AS id, o.side, o.date, kind,
	kind IN ('only_ours', 'only_theirs') AND NOT cancelled AND (since > revision.in_transit_after OR EXISTS (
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

ALTER TABLE "daybreak"."open_items" DROP COLUMN "pending";--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" DROP COLUMN "claim";--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" DROP COLUMN "candidates";--> statement-breakpoint
ALTER TABLE "daybreak"."sources" DROP COLUMN "corrects";