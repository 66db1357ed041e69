-- Under a publication FOR ALL TABLES, PostgreSQL refuses to update or delete in a table without a replica identity.
-- These three have no primary key. Adding one would rewrite them, while this changes only the catalog.
ALTER TABLE "daybreak"."row_blocks" REPLICA IDENTITY FULL;--> statement-breakpoint
ALTER TABLE "daybreak"."match_blocks" REPLICA IDENTITY FULL;--> statement-breakpoint
ALTER TABLE "daybreak"."open_items" REPLICA IDENTITY FULL;
