CREATE TABLE "daybreak"."attachments" (
	"decision_id" integer PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daybreak"."queued_breaks" (
	"job_id" integer NOT NULL,
	"row_id" bigint NOT NULL,
	"tag" text NOT NULL,
	"tags" text[] NOT NULL,
	"reference" text NOT NULL,
	"since" text NOT NULL,
	"kind" text NOT NULL,
	"pending" boolean NOT NULL,
	"currencies" text[] NOT NULL,
	"amounts" numeric[] NOT NULL,
	"at_stake" numeric NOT NULL,
	"stake_currency" text NOT NULL,
	"assignee" text,
	"searched" text NOT NULL,
	"listed" jsonb NOT NULL,
	CONSTRAINT "queued_breaks_job_id_row_id_pk" PRIMARY KEY("job_id","row_id")
);
--> statement-breakpoint
CREATE TABLE "daybreak"."queues" (
	"job_id" integer PRIMARY KEY NOT NULL,
	"run_id" integer DEFAULT 0 NOT NULL,
	"decisions" integer DEFAULT 0 NOT NULL,
	"last_decision" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
ALTER TABLE "daybreak"."statement_deliveries" ADD COLUMN "is_uploaded" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daybreak"."days" ADD COLUMN "tally" jsonb;--> statement-breakpoint
ALTER TABLE "daybreak"."attachments" ADD CONSTRAINT "attachments_decision_id_decisions_id_fk" FOREIGN KEY ("decision_id") REFERENCES "daybreak"."decisions"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daybreak"."queues" ADD CONSTRAINT "queues_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "daybreak"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "queued_breaks_job_id_since_row_id_index" ON "daybreak"."queued_breaks" USING btree ("job_id","since","row_id");--> statement-breakpoint
CREATE INDEX "queued_breaks_job_id_at_stake_row_id_index" ON "daybreak"."queued_breaks" USING btree ("job_id","at_stake","row_id");--> statement-breakpoint
CREATE INDEX "queued_breaks_tag_index" ON "daybreak"."queued_breaks" USING btree (left(tag, 12));--> statement-breakpoint
CREATE INDEX "queued_breaks_reference_index" ON "daybreak"."queued_breaks" USING btree (hashtext(reference));--> statement-breakpoint
CREATE INDEX "ended_items_row_id_stored_by_index" ON "daybreak"."ended_items" USING btree ("row_id","stored_by");--> statement-breakpoint
CREATE INDEX "open_items_row_index" ON "daybreak"."open_items" USING btree ((row_id + 0),"run_id");--> statement-breakpoint
CREATE INDEX "open_items_tag_index" ON "daybreak"."open_items" USING btree (left(tag, 12),"run_id");--> statement-breakpoint
CREATE INDEX "open_items_reference_index" ON "daybreak"."open_items" USING btree (hashtext(reference),"run_id");