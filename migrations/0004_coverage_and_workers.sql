CREATE TABLE "daybreak"."schedule_configs" (
	"app" text NOT NULL,
	"fingerprint" text NOT NULL,
	"first_seen_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "schedule_configs_app_fingerprint_pk" PRIMARY KEY("app","fingerprint")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."worker_leases" (
	"id" uuid PRIMARY KEY NOT NULL,
	"app" text NOT NULL,
	"versions" jsonb NOT NULL,
	"config" text,
	"namespace_id" text,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"lease_ends_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "daybreak"."checkpoints" DROP CONSTRAINT "checkpoints_run_id_step_part_unique";--> statement-breakpoint
ALTER TABLE "daybreak"."alerts" ADD COLUMN "tries" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."checkpoints" ADD COLUMN "purpose" text DEFAULT 'rows' NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."jobs" RENAME COLUMN "turn" TO "locked_by";--> statement-breakpoint
ALTER TABLE "daybreak"."jobs" ADD COLUMN "has_schedule" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."jobs" ADD COLUMN "schedule_removed_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "daybreak"."jobs" ADD COLUMN "retired" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."runs" ADD COLUMN "schedule" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."runs" ADD COLUMN "plan" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."runs" ADD COLUMN "error_record" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."runs" ADD COLUMN "pruned" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD COLUMN "window" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."set_aside" ADD COLUMN "error_record" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."set_aside" ADD COLUMN "tries" integer DEFAULT 0 NOT NULL;--> statement-breakpoint

-- The range that `part` was in said what a lane was for.
UPDATE daybreak.checkpoints SET
	purpose = CASE WHEN part = -1 THEN 'plan' WHEN part < 0 THEN 'export' ELSE 'retry' END,
	part = CASE WHEN part = -1 THEN 0 WHEN part < 0 THEN -2 - part ELSE part - 2000000000 END
WHERE part < 0 OR part >= 2000000000;--> statement-breakpoint
ALTER TABLE "daybreak"."checkpoints" ADD CONSTRAINT "checkpoints_run_id_step_purpose_part_unique" UNIQUE("run_id","step","purpose","part");--> statement-breakpoint

UPDATE daybreak.jobs SET has_schedule = true WHERE scheduled_since IS NOT NULL;--> statement-breakpoint

UPDATE daybreak.runs r SET state = 'standing', error = NULL, ended_at = NULL
FROM daybreak.jobs j WHERE j.id = r.job_id AND j.kind = 'expire' AND r.key = 'watch';--> statement-breakpoint

-- A run that can still be resumed or retried gets as much of its plan as its checkpoints show.
UPDATE daybreak.runs r SET plan = jsonb_build_object('isPartial', true, 'steps', (
	SELECT coalesce(jsonb_agg(jsonb_strip_nulls(jsonb_build_object('name', step, 'read', read)) ORDER BY first_id), '[]')
	FROM (
		SELECT step, min(id) AS first_id, max(CASE WHEN purpose = 'plan' THEN position::jsonb ->> 'paging' END) AS read
		FROM daybreak.checkpoints WHERE run_id = r.id GROUP BY step) AS steps))
FROM daybreak.jobs j
WHERE j.id = r.job_id AND j.kind IN ('batch', 'task', 'sequence')
	AND (r.state <> 'finished' OR (r.result ->> 'skipped')::bigint > 0);--> statement-breakpoint

-- A run whose --id was the key of its own slot counted as that slot's run, so it gets the slot's window.
UPDATE daybreak.runs r SET window_from = (params ->> 'from')::timestamptz, window_to = (params ->> 'to')::timestamptz
FROM daybreak.jobs j
WHERE j.id = r.job_id AND j.kind IN ('batch', 'sequence') AND r.window_to IS NULL
	AND (r.key ~ ('^' || (params ->> 'date') || 'T\d\d:\d\d') OR (r.key = params ->> 'date' AND NOT j.has_schedule))
	AND NOT EXISTS (
		SELECT FROM daybreak.runs other WHERE other.job_id = r.job_id
			AND other.window_to > (r.params ->> 'from')::timestamptz AND other.window_from < (r.params ->> 'to')::timestamptz);
