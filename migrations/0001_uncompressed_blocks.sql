-- PostgreSQL's default compression would take longer than all the rest of storing these arrays.
ALTER TABLE "daybreak"."row_blocks"
	ALTER "lines" SET STORAGE EXTERNAL,
	ALTER "refs" SET STORAGE EXTERNAL,
	ALTER "amounts" SET STORAGE EXTERNAL,
	ALTER "keys" SET STORAGE EXTERNAL,
	ALTER "instants" SET STORAGE EXTERNAL,
	ALTER "dates" SET STORAGE EXTERNAL,
	ALTER "texts" SET STORAGE EXTERNAL,
	ALTER "identities" SET STORAGE EXTERNAL;--> statement-breakpoint
ALTER TABLE "daybreak"."match_blocks"
	ALTER "ours" SET STORAGE EXTERNAL,
	ALTER "theirs" SET STORAGE EXTERNAL;
