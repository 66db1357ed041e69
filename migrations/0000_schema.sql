CREATE TABLE "daybreak"."day_sources" (
	"run_id" integer NOT NULL,
	"source_id" integer NOT NULL,
	CONSTRAINT "day_sources_run_id_source_id_pk" PRIMARY KEY("run_id","source_id")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."days" (
	"run_id" integer PRIMARY KEY NOT NULL,
	"opening_run_id" integer,
	"lapsed" integer[] DEFAULT '{}' NOT NULL,
	"provisional" boolean NOT NULL,
	"pruned" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."decisions" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."decisions_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"job_id" integer NOT NULL,
	"action" text NOT NULL,
	"by" text NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	"reason" text,
	"value" text,
	"after_day" date NOT NULL,
	"effective" date NOT NULL,
	"rows" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."match_blocks" (
	"run_id" integer NOT NULL,
	"currency" text NOT NULL,
	"ours" bigint[] NOT NULL,
	"theirs" bigint[] NOT NULL,
	"total" numeric NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."movements" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."movements_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"run_id" integer NOT NULL,
	"type" text NOT NULL,
	"effective" date NOT NULL,
	"match" uuid,
	"rule" text,
	"weakness" smallint,
	"decision_id" integer,
	"undoes" bigint,
	"undoes_run" integer,
	"part" smallint NOT NULL,
	"row_id" bigint NOT NULL,
	"side" text NOT NULL,
	"date" date NOT NULL,
	"since" date NOT NULL,
	"key" text,
	"reference" text NOT NULL,
	"amount" numeric NOT NULL,
	"currency" text NOT NULL,
	"text" text,
	"details" jsonb,
	"tag" text NOT NULL,
	"apart" integer
);
--> statement-breakpoint
CREATE TABLE "daybreak"."open_items" (
	"run_id" integer NOT NULL,
	"part" smallint NOT NULL,
	"row_id" bigint NOT NULL,
	"side" text NOT NULL,
	"date" date NOT NULL,
	"since" date NOT NULL,
	"key" text,
	"reference" text NOT NULL,
	"amount" numeric NOT NULL,
	"currency" text NOT NULL,
	"text" text,
	"details" jsonb,
	"tag" text NOT NULL,
	"apart" integer,
	"kind" text NOT NULL,
	"pending" boolean NOT NULL,
	"repeats" boolean NOT NULL,
	"cancelled" boolean DEFAULT false NOT NULL,
	"claim" smallint DEFAULT 0 NOT NULL,
	"candidates" text[],
	"opened_on" date,
	"closed_on" date
);
--> statement-breakpoint
CREATE TABLE "daybreak"."row_blocks" (
	"source_id" integer NOT NULL,
	"part" smallint NOT NULL,
	"currency" text NOT NULL,
	"rows" integer NOT NULL,
	"total" numeric NOT NULL,
	"lines" integer[] NOT NULL,
	"refs" text[] NOT NULL,
	"amounts" numeric[] NOT NULL,
	"keys" text[],
	"instants" timestamp with time zone[],
	"dates" date[],
	"texts" text[],
	"details" text[],
	"identities" bigint[]
);
--> statement-breakpoint
CREATE TABLE "daybreak"."sources" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."sources_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"run_id" integer NOT NULL,
	"date" date NOT NULL,
	"side" text NOT NULL,
	"name" text NOT NULL,
	"fingerprint" text NOT NULL,
	"file" jsonb,
	"totals" jsonb,
	"facts" jsonb,
	"corrects" boolean DEFAULT false NOT NULL,
	"digest" text
);
--> statement-breakpoint
CREATE TABLE "daybreak"."alerts" (
	"id" text PRIMARY KEY NOT NULL,
	"job_id" integer NOT NULL,
	"alert" jsonb NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"next_try_at" timestamp with time zone DEFAULT now() NOT NULL,
	"delivered_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "daybreak"."checkpoints" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."checkpoints_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"run_id" integer NOT NULL,
	"step" text NOT NULL,
	"part" integer NOT NULL,
	"version" bigint DEFAULT 0 NOT NULL,
	"position" text,
	"done" boolean DEFAULT false NOT NULL,
	"rows" bigint DEFAULT 0 NOT NULL,
	"expected" bigint,
	"skipped" bigint DEFAULT 0 NOT NULL,
	"written" bigint DEFAULT 0 NOT NULL,
	"commits" bigint DEFAULT 0 NOT NULL,
	"rollbacks" bigint DEFAULT 0 NOT NULL,
	"chunk_size" integer,
	"timing" jsonb DEFAULT '{"ms":{}}'::jsonb NOT NULL,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "checkpoints_run_id_step_part_unique" UNIQUE("run_id","step","part")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."effects" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."effects_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"checkpoint_id" integer NOT NULL,
	"item" text NOT NULL,
	"idempotency_key" text NOT NULL,
	"payload" "bytea" NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL,
	"next_try_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."export_blocks" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."export_blocks_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"checkpoint_id" integer NOT NULL,
	"text" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."jobs" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."jobs_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"app" text NOT NULL,
	"name" text NOT NULL,
	"kind" text NOT NULL,
	"turn" jsonb,
	"scheduled_since" timestamp with time zone,
	"last_slot" timestamp with time zone,
	"paused" boolean DEFAULT false NOT NULL,
	"waiting" jsonb,
	CONSTRAINT "jobs_app_name_unique" UNIQUE("app","name")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."runs" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."runs_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"job_id" integer NOT NULL,
	"key" text NOT NULL,
	"revision" integer NOT NULL,
	"state" text NOT NULL,
	"fingerprint" text NOT NULL,
	"params" jsonb,
	"window_from" timestamp with time zone,
	"window_to" timestamp with time zone,
	"execution" jsonb NOT NULL,
	"definition" text,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp with time zone,
	"result" jsonb,
	"error" text,
	CONSTRAINT "runs_job_id_key_revision_unique" UNIQUE("job_id","key","revision")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."set_aside" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."set_aside_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"checkpoint_id" integer NOT NULL,
	"item" text NOT NULL,
	"reason" text NOT NULL,
	"content" text,
	"idempotency_key" text,
	"payload" "bytea",
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"retry_at" timestamp with time zone,
	"resolved_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "daybreak"."day_sources" ADD CONSTRAINT "day_sources_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."day_sources" ADD CONSTRAINT "day_sources_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "daybreak"."sources"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD CONSTRAINT "days_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."decisions" ADD CONSTRAINT "decisions_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "daybreak"."jobs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."match_blocks" ADD CONSTRAINT "match_blocks_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."movements" ADD CONSTRAINT "movements_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" ADD CONSTRAINT "open_items_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."row_blocks" ADD CONSTRAINT "row_blocks_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "daybreak"."sources"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."sources" ADD CONSTRAINT "sources_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."alerts" ADD CONSTRAINT "alerts_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "daybreak"."jobs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."checkpoints" ADD CONSTRAINT "checkpoints_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."effects" ADD CONSTRAINT "effects_checkpoint_id_checkpoints_id_fk" FOREIGN KEY ("checkpoint_id") REFERENCES "daybreak"."checkpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."export_blocks" ADD CONSTRAINT "export_blocks_checkpoint_id_checkpoints_id_fk" FOREIGN KEY ("checkpoint_id") REFERENCES "daybreak"."checkpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."runs" ADD CONSTRAINT "runs_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "daybreak"."jobs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."set_aside" ADD CONSTRAINT "set_aside_checkpoint_id_checkpoints_id_fk" FOREIGN KEY ("checkpoint_id") REFERENCES "daybreak"."checkpoints"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "day_sources_source_id_index" ON "daybreak"."day_sources" USING btree ("source_id");--> statement-breakpoint
CREATE INDEX "decisions_job_id_after_day_index" ON "daybreak"."decisions" USING btree ("job_id","after_day");--> statement-breakpoint
CREATE INDEX "match_blocks_run_id_index" ON "daybreak"."match_blocks" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "movements_run_id_index" ON "daybreak"."movements" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "movements_undoes_index" ON "daybreak"."movements" USING btree ("undoes") WHERE undoes is not null;--> statement-breakpoint
CREATE INDEX "open_items_run_id_part_index" ON "daybreak"."open_items" USING btree ("run_id","part");--> statement-breakpoint
CREATE INDEX "row_blocks_source_id_part_index" ON "daybreak"."row_blocks" USING btree ("source_id","part");--> statement-breakpoint
CREATE INDEX "sources_run_id_index" ON "daybreak"."sources" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "sources_sha256_index" ON "daybreak"."sources" USING btree ((file ->> 'sha256'));--> statement-breakpoint
CREATE INDEX "alerts_undelivered_index" ON "daybreak"."alerts" USING btree ("job_id") WHERE delivered_at is null;--> statement-breakpoint
CREATE INDEX "effects_checkpoint_id_id_index" ON "daybreak"."effects" USING btree ("checkpoint_id","id");--> statement-breakpoint
CREATE INDEX "export_blocks_checkpoint_id_id_index" ON "daybreak"."export_blocks" USING btree ("checkpoint_id","id");--> statement-breakpoint
CREATE INDEX "runs_job_id_started_at_index" ON "daybreak"."runs" USING btree ("job_id","started_at");--> statement-breakpoint
CREATE INDEX "runs_job_id_window_to_index" ON "daybreak"."runs" USING btree ("job_id","window_to");--> statement-breakpoint
CREATE INDEX "runs_unfinished_index" ON "daybreak"."runs" USING btree ("job_id") WHERE state in ('running', 'failed', 'refused');--> statement-breakpoint
CREATE INDEX "set_aside_checkpoint_id_index" ON "daybreak"."set_aside" USING btree ("checkpoint_id");--> statement-breakpoint
CREATE INDEX "set_aside_item_index" ON "daybreak"."set_aside" USING hash ("item");--> statement-breakpoint
CREATE VIEW "daybreak"."rows" AS (select (source_id::bigint << 32) + line as "id", source_id as "source_id", part as "part", coalesce((details::jsonb ->> 'line')::integer, line) as "line", key as "key", reference collate "C" as "reference", amount as "amount", currency collate "C" as "currency", at as "at", date as "date", text as "text", details::jsonb as "details" from (select source_id, part, currency, unnest(lines) as line, unnest(keys) as key, unnest(refs) as reference,
        unnest(amounts) as amount, unnest(instants) as at, unnest(dates) as date, unnest(texts) as text,
        unnest(details) as details
        from "daybreak"."row_blocks") as unpacked);
