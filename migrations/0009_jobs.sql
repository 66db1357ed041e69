CREATE TABLE "daybreak"."input_blocks" (
	"snapshot" uuid NOT NULL,
	"last_row" bigint NOT NULL,
	"checkpoint_id" integer,
	"rows" text NOT NULL,
	CONSTRAINT "input_blocks_snapshot_last_row_pk" PRIMARY KEY("snapshot","last_row")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."reminded" (
	"job_id" integer NOT NULL,
	"deadline" timestamp with time zone NOT NULL,
	"before" bigint NOT NULL,
	"item" text NOT NULL,
	CONSTRAINT "reminded_job_id_deadline_before_item_pk" PRIMARY KEY("job_id","deadline","before","item")
);
--> statement-breakpoint
ALTER TABLE "daybreak"."input_blocks" ADD CONSTRAINT "input_blocks_checkpoint_id_checkpoints_id_fk" FOREIGN KEY ("checkpoint_id") REFERENCES "daybreak"."checkpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."reminded" ADD CONSTRAINT "reminded_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "daybreak"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "input_blocks_checkpoint_id_index" ON "daybreak"."input_blocks" USING btree ("checkpoint_id");--> statement-breakpoint

-- A block is read once and then deleted, so compressing it would only cost time.
ALTER TABLE "daybreak"."input_blocks" ALTER COLUMN "rows" SET STORAGE EXTERNAL;--> statement-breakpoint

-- FETCH cannot be a subquery. Through this, a query's rows go from its cursor into blocks without leaving the server.
CREATE FUNCTION "daybreak"."fetch_input"(count integer) RETURNS SETOF record LANGUAGE plpgsql AS $$
BEGIN
	RETURN QUERY EXECUTE format('FETCH %s FROM input', count);
END $$;--> statement-breakpoint

CREATE VIEW "daybreak"."report_runs" AS
SELECT app, j.name AS job, j.kind, r.id AS run_id, key, revision,
	NOT EXISTS (SELECT FROM daybreak.runs later WHERE (later.job_id, later.key) = (r.job_id, r.key) AND later.revision > r.revision) AS is_latest,
	state, (params ->> 'from')::timestamptz AS window_from, (params ->> 'to')::timestamptz AS window_to, params -> 'given' AS params,
	started_at, ended_at, error, execution ->> 'workflowId' AS workflow_id
FROM daybreak.runs r JOIN daybreak.jobs j ON j.id = job_id WHERE state <> 'standing';--> statement-breakpoint

CREATE VIEW "daybreak"."report_steps" AS
SELECT app, job, run_id, key, revision, step,
	r.state = 'finished' OR (bool_and(done) AND bool_or(purpose = 'rows')) AS done,
	sum("rows")::bigint AS "read", sum(written)::bigint AS written,
	sum((SELECT count(*) FROM daybreak.set_aside a WHERE a.checkpoint_id = c.id AND resolved_at IS NULL))::bigint AS set_aside,
	coalesce(sum(commits) FILTER (WHERE purpose IN ('rows', 'retry')), 0)::bigint AS commits,
	coalesce(sum(rollbacks) FILTER (WHERE purpose IN ('rows', 'retry')), 0)::bigint AS rollbacks,
	min(c.started_at) AS started_at, max(updated_at) AS updated_at
FROM daybreak.report_runs r JOIN daybreak.checkpoints c USING (run_id)
GROUP BY app, job, run_id, key, revision, r.state, step;--> statement-breakpoint

ALTER TABLE "daybreak"."movements" RENAME COLUMN "weakness" TO "rule_rank";--> statement-breakpoint
ALTER TABLE "daybreak"."movements" RENAME COLUMN "apart" TO "unmatched_by";--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" RENAME COLUMN "apart" TO "unmatched_by";
