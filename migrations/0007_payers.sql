CREATE TABLE "daybreak"."learned_accounts" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "daybreak"."learned_accounts_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"run_id" integer NOT NULL,
	"match" text NOT NULL,
	"customer" text NOT NULL,
	"account" text NOT NULL,
	"matches" integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE "daybreak"."movements" ADD COLUMN "why" text;--> statement-breakpoint
ALTER TABLE "daybreak"."learned_accounts" ADD CONSTRAINT "learned_accounts_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "daybreak"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "learned_accounts_run_id_index" ON "daybreak"."learned_accounts" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "learned_accounts_account_index" ON "daybreak"."learned_accounts" USING btree ("account");--> statement-breakpoint
CREATE INDEX "learned_accounts_match_index" ON "daybreak"."learned_accounts" USING btree ("match");