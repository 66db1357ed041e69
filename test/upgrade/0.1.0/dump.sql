SET check_function_bodies = false;

CREATE SCHEMA daybreak;

CREATE FUNCTION daybreak.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
	RAISE 'daybreak.decisions is append-only; make another decision to undo one';
END $$;

CREATE TABLE daybreak.alerts (
    id text NOT NULL,
    job_id integer NOT NULL,
    alert jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    next_try_at timestamp with time zone DEFAULT now() NOT NULL,
    delivered_at timestamp with time zone
);

CREATE TABLE daybreak.checkpoints (
    id integer NOT NULL,
    run_id integer NOT NULL,
    step text NOT NULL,
    part integer NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    "position" text,
    done boolean DEFAULT false NOT NULL,
    rows bigint DEFAULT 0 NOT NULL,
    expected bigint,
    skipped bigint DEFAULT 0 NOT NULL,
    written bigint DEFAULT 0 NOT NULL,
    commits bigint DEFAULT 0 NOT NULL,
    rollbacks bigint DEFAULT 0 NOT NULL,
    chunk_size integer,
    timing jsonb DEFAULT '{"ms": {}}'::jsonb NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE daybreak.checkpoints ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.checkpoints_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE daybreak.day_sources (
    run_id integer NOT NULL,
    source_id integer NOT NULL
);

CREATE TABLE daybreak.days (
    run_id integer NOT NULL,
    opening_run_id integer,
    lapsed integer[] DEFAULT '{}'::integer[] NOT NULL,
    provisional boolean NOT NULL,
    pruned boolean DEFAULT false NOT NULL
);

CREATE TABLE daybreak.decisions (
    id integer NOT NULL,
    job_id integer NOT NULL,
    action text NOT NULL,
    by text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    reason text,
    value text,
    after_day date NOT NULL,
    effective date NOT NULL,
    rows jsonb NOT NULL
);

ALTER TABLE daybreak.decisions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.decisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE daybreak.effects (
    id bigint NOT NULL,
    checkpoint_id integer NOT NULL,
    item text NOT NULL,
    idempotency_key text NOT NULL,
    payload bytea NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    next_try_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE daybreak.effects ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.effects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE daybreak.export_blocks (
    id bigint NOT NULL,
    checkpoint_id integer NOT NULL,
    text bytea NOT NULL
);

ALTER TABLE daybreak.export_blocks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.export_blocks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE daybreak.jobs (
    id integer NOT NULL,
    app text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    turn jsonb,
    scheduled_since timestamp with time zone,
    last_slot timestamp with time zone,
    paused boolean DEFAULT false NOT NULL,
    waiting jsonb
);

ALTER TABLE daybreak.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE daybreak.match_blocks (
    run_id integer NOT NULL,
    currency text NOT NULL,
    ours bigint[] NOT NULL,
    theirs bigint[] NOT NULL,
    total numeric NOT NULL
);
ALTER TABLE ONLY daybreak.match_blocks ALTER COLUMN ours SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.match_blocks ALTER COLUMN theirs SET STORAGE EXTERNAL;

CREATE TABLE daybreak.migrations (
    created_at bigint NOT NULL,
    hash text NOT NULL
);

CREATE TABLE daybreak.movements (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    type text NOT NULL,
    effective date NOT NULL,
    match uuid,
    rule text,
    weakness smallint,
    decision_id integer,
    undoes bigint,
    undoes_run integer,
    part smallint NOT NULL,
    row_id bigint NOT NULL,
    side text NOT NULL,
    date date NOT NULL,
    since date NOT NULL,
    key text,
    reference text NOT NULL,
    amount numeric NOT NULL,
    currency text NOT NULL,
    text text,
    details jsonb,
    tag text NOT NULL,
    apart integer
);

ALTER TABLE daybreak.movements ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.movements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE daybreak.open_items (
    run_id integer NOT NULL,
    part smallint NOT NULL,
    row_id bigint NOT NULL,
    side text NOT NULL,
    date date NOT NULL,
    since date NOT NULL,
    key text,
    reference text NOT NULL,
    amount numeric NOT NULL,
    currency text NOT NULL,
    text text,
    details jsonb,
    tag text NOT NULL,
    apart integer,
    kind text NOT NULL,
    pending boolean NOT NULL,
    repeats boolean NOT NULL,
    cancelled boolean DEFAULT false NOT NULL,
    claim smallint DEFAULT 0 NOT NULL,
    candidates text[],
    opened_on date,
    closed_on date
);

CREATE TABLE daybreak.runs (
    id integer NOT NULL,
    job_id integer NOT NULL,
    key text NOT NULL,
    revision integer NOT NULL,
    state text NOT NULL,
    fingerprint text NOT NULL,
    params jsonb,
    window_from timestamp with time zone,
    window_to timestamp with time zone,
    execution jsonb NOT NULL,
    definition text,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone,
    result jsonb,
    error text
);

CREATE VIEW daybreak.report_days AS
 SELECT j.app,
    j.name AS job,
        CASE
            WHEN (d.run_id = r.id) THEN (r.key)::date
            ELSE NULL::date
        END AS date,
    r.revision,
    r.ended_at AS published_at,
    r.result AS summary,
    r.id AS run_id
   FROM ((daybreak.runs r
     JOIN daybreak.days d ON ((d.run_id = r.id)))
     JOIN daybreak.jobs j ON ((j.id = r.job_id)))
  WHERE ((r.state = 'finished'::text) AND (NOT (EXISTS ( SELECT
           FROM daybreak.runs later
          WHERE (((later.job_id = r.job_id) AND (later.key = r.key)) AND (later.revision > r.revision) AND (later.state = 'finished'::text))))));

CREATE VIEW daybreak.report_decisions AS
 SELECT j.app,
    j.name AS job,
    d.id,
    d.action,
    d.by,
    d.at,
    d.reason,
    d.value,
    d.effective,
    d.rows
   FROM (daybreak.decisions d
     JOIN daybreak.jobs j ON ((j.id = d.job_id)));

CREATE TABLE daybreak.row_blocks (
    source_id integer NOT NULL,
    part smallint NOT NULL,
    currency text NOT NULL,
    rows integer NOT NULL,
    total numeric NOT NULL,
    lines integer[] NOT NULL,
    refs text[] NOT NULL,
    amounts numeric[] NOT NULL,
    keys text[],
    instants timestamp with time zone[],
    dates date[],
    texts text[],
    details text[],
    identities bigint[]
);
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN lines SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN refs SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN amounts SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN keys SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN instants SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN dates SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN texts SET STORAGE EXTERNAL;
ALTER TABLE ONLY daybreak.row_blocks ALTER COLUMN identities SET STORAGE EXTERNAL;

CREATE TABLE daybreak.sources (
    id integer NOT NULL,
    run_id integer NOT NULL,
    date date NOT NULL,
    side text NOT NULL,
    name text NOT NULL,
    fingerprint text NOT NULL,
    file jsonb,
    totals jsonb,
    facts jsonb,
    corrects boolean DEFAULT false NOT NULL,
    digest text
);

CREATE VIEW daybreak.report_movements AS
 SELECT lines.app,
    lines.job,
    lines.date,
    lines.side,
    lines.currency,
    lines.movement,
    lines.rule,
    sum(lines.rows) AS rows,
    sum(lines.amount) AS amount
   FROM ( SELECT d.app,
            d.job,
            d.date,
            s.side,
            b.currency,
            'new'::text AS movement,
            NULL::text AS rule,
            b.rows,
            b.total AS amount
           FROM (((daybreak.report_days d
             JOIN daybreak.day_sources USING (run_id))
             JOIN daybreak.sources s ON (((s.id = day_sources.source_id) AND (NOT s.corrects))))
             JOIN daybreak.row_blocks b USING (source_id))
        UNION ALL
         SELECT report_days.app,
            report_days.job,
            report_days.date,
            unnest(ARRAY['ours'::text, 'theirs'::text]) AS unnest,
            match_blocks.currency,
            'matched'::text,
            'reference'::text,
            (- cardinality(match_blocks.ours)),
            (- match_blocks.total)
           FROM (daybreak.report_days
             JOIN daybreak.match_blocks USING (run_id))
        UNION ALL
         SELECT report_days.app,
            report_days.job,
            m.effective,
            m.side,
            m.currency,
                CASE m.type
                    WHEN 'repeated'::text THEN 'new'::text
                    WHEN 'added'::text THEN 'corrected'::text
                    WHEN 'withdrawn'::text THEN 'corrected'::text
                    WHEN 'reopened'::text THEN COALESCE(undone.type, 'matched'::text)
                    ELSE m.type
                END AS type,
                CASE
                    WHEN (m.undoes_run IS NOT NULL) THEN 'reference'::text
                    ELSE COALESCE(undone.rule, m.rule)
                END AS "coalesce",
                CASE
                    WHEN (m.type = ANY (ARRAY['reopened'::text, 'added'::text])) THEN 1
                    ELSE '-1'::integer
                END AS "case",
                CASE
                    WHEN (m.type = ANY (ARRAY['reopened'::text, 'added'::text])) THEN m.amount
                    ELSE (- m.amount)
                END AS "case"
           FROM ((daybreak.report_days
             JOIN daybreak.movements m USING (run_id))
             LEFT JOIN daybreak.movements undone ON ((undone.id = m.undoes)))) lines
  GROUP BY lines.app, lines.job, lines.date, lines.side, lines.currency, lines.movement, lines.rule;

CREATE VIEW daybreak.report_open_rows AS
 SELECT d.app,
    d.job,
    d.date AS as_of,
    o.tag AS id,
    o.side,
    o.date,
    o.kind,
    o.pending,
    o.cancelled,
    o.reference,
    o.amount,
    o.currency,
    o.text,
    o.key AS row_id,
    s.name AS source,
    (s.file ->> 'sha256'::text) AS sha256,
        CASE
            WHEN (o.key IS NULL) THEN COALESCE(((o.details ->> 'line'::text))::integer, ((o.row_id & '4294967295'::bigint))::integer)
            ELSE NULL::integer
        END AS line
   FROM ((daybreak.report_days d
     JOIN daybreak.open_items o USING (run_id))
     JOIN daybreak.sources s ON ((s.id = ((o.row_id >> 32))::integer)))
  WHERE (COALESCE((o.opened_on <= d.date), true) AND COALESCE((o.closed_on > d.date), true));

CREATE VIEW daybreak.rows AS
 SELECT (((unpacked.source_id)::bigint << 32) + unpacked.line) AS id,
    unpacked.source_id,
    unpacked.part,
    COALESCE((((unpacked.details)::jsonb ->> 'line'::text))::integer, unpacked.line) AS line,
    unpacked.key,
    (unpacked.reference COLLATE "C") AS reference,
    unpacked.amount,
    (unpacked.currency COLLATE "C") AS currency,
    unpacked.at,
    unpacked.date,
    unpacked.text,
    (unpacked.details)::jsonb AS details
   FROM ( SELECT row_blocks.source_id,
            row_blocks.part,
            row_blocks.currency,
            unnest(row_blocks.lines) AS line,
            unnest(row_blocks.keys) AS key,
            unnest(row_blocks.refs) AS reference,
            unnest(row_blocks.amounts) AS amount,
            unnest(row_blocks.instants) AS at,
            unnest(row_blocks.dates) AS date,
            unnest(row_blocks.texts) AS text,
            unnest(row_blocks.details) AS details
           FROM daybreak.row_blocks) unpacked;

ALTER TABLE daybreak.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE daybreak.set_aside (
    id bigint NOT NULL,
    checkpoint_id integer NOT NULL,
    item text NOT NULL,
    reason text NOT NULL,
    content text,
    idempotency_key text,
    payload bytea,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    retry_at timestamp with time zone,
    resolved_at timestamp with time zone
);

ALTER TABLE daybreak.set_aside ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.set_aside_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE daybreak.sources ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME daybreak.sources_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.coupons (
    id integer NOT NULL,
    state text NOT NULL,
    due timestamp with time zone NOT NULL,
    refunds integer DEFAULT 0 NOT NULL
);

CREATE TABLE public.handled (
    step text NOT NULL,
    run text NOT NULL,
    item integer NOT NULL
);

CREATE TABLE public.members (
    id integer NOT NULL,
    name text NOT NULL
);

CREATE TABLE public.orders (
    id integer NOT NULL,
    at timestamp with time zone NOT NULL
);

CREATE TABLE public.payments (
    id integer NOT NULL,
    reference text,
    amount numeric,
    payout text,
    state text,
    at timestamp with time zone
);

INSERT INTO daybreak.checkpoints OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'fees', -1, 1, '{"paging":"\"orders\" by at, id","ends":[["2026-03-03 00:00:00+00","12"]],"rows":12,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 12.06746000000021}, "slowest": {"ms": 3.718439999999646, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:23:38.467598+00', '2026-12-31 07:23:38.490041+00'),
	(12, 5, 'billing', 0, 7, '24', true, 24, 24, 0, 24, 7, 0, 4, '{"ms": {"busy": 26.278990000002523, "read": 4.609370000001945, "write": 4.285649999999805, "commit": 3.669869999999719, "process": 0.15680000000065775}, "slowest": {"ms": 2.310649999999441, "statement": "update \"daybreak\".\"checkpoints\" set \"version\" = $1, \"positio …  \"id\", \"run_id\", \"step\", \"part\", \"version\", \"position\", \"done\", \"rows\", \"expected\", \"skipped\", \"written\", \"commits\", \"rollbacks\", \"chunk_size\", \"timing\", \"started_at\", \"updated_at\""}}', '2026-12-31 07:24:00.877321+00', '2026-12-31 07:24:00.918633+00'),
	(2, 1, 'fees', 0, 4, '["2026-03-03 00:00:00+00","12"]', true, 12, 12, 0, 12, 4, 0, 4, '{"ms": {"busy": 53.52656999999999, "read": 20.209429999998974, "write": 3.1731599999993705, "commit": 14.569329999999354, "process": 0.30423999999948137}, "slowest": {"ms": 8.978259999999864, "statement": "update \"daybreak\".\"checkpoints\" set \"version\" = $1, \"positio …  \"id\", \"run_id\", \"step\", \"part\", \"version\", \"position\", \"done\", \"rows\", \"expected\", \"skipped\", \"written\", \"commits\", \"rollbacks\", \"chunk_size\", \"timing\", \"started_at\", \"updated_at\""}}', '2026-12-31 07:23:38.496819+00', '2026-12-31 07:23:38.586798+00'),
	(3, 2, 'fees', -1, 1, '{"paging":"\"orders\" by at, id","ends":[["2026-03-04 00:00:00+00","24"]],"rows":12,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 15.886740000000373}, "slowest": {"ms": 3.460199999999986, "statement": "select count(*) from \"orders\" where ((\"orders\".\"at\" >= $1 and \"orders\".\"at\" < $2))"}}', '2026-12-31 07:23:42.96256+00', '2026-12-31 07:23:43.00679+00'),
	(13, 6, 'billing', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 7.721689999998489}, "slowest": {"ms": 4.315330000001268, "statement": "select count(*) from \"members\" where (true)"}}', '2026-12-31 07:24:03.089603+00', '2026-12-31 07:24:03.102853+00'),
	(4, 2, 'fees', 0, 1, '["2026-03-03 08:00:00+00","16"]', false, 4, 12, 0, 4, 1, 1, 2, '{"ms": {"busy": 12.494450000000143, "read": 4.38664000000017, "write": 0.8188900000000103, "process": 0.1538500000001477}, "slowest": {"ms": 4.78726000000006, "statement": "begin"}}', '2026-12-31 07:23:43.01661+00', '2026-12-31 07:23:43.040028+00'),
	(9, 4, 'billing', 0, 7, '24', true, 24, 24, 0, 24, 7, 0, 4, '{"ms": {"busy": 63.130270000001474, "read": 10.43116000000009, "write": 8.099720000000161, "commit": 14.823010000000068, "process": 0.36349999999947613}, "slowest": {"ms": 6.829929999999877, "statement": "set constraints all immediate; release savepoint items"}}', '2026-12-31 07:23:58.943105+00', '2026-12-31 07:23:59.027232+00'),
	(16, 7, 'read theirs', 2, 1, '9', true, 8, 8, 0, 0, 1, 0, NULL, '{"ms": {"busy": 30.572400000000016, "read": 19.583259999999882, "write": 3.121009999999842}, "slowest": {"ms": 2.478519999999662, "statement": "insert into \"daybreak\".\"row_blocks\" (source_id, part, curren … ence\", unnest(string_to_array($9::text, $10, '''')) as \"written_amount\", unnest(string_to_array($11::text, $12, '''')) as \"text\") as sent) as source group by 2, currency, line / 100000"}}', '2026-12-31 07:24:08.721101+00', '2026-12-31 07:24:08.76798+00'),
	(8, 4, 'billing', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 12.960430000000997}, "slowest": {"ms": 3.7057800000002317, "statement": "select \"members\".\"id\"::text as \"k0\" from \"members\" where (true) order by \"members\".\"id\" desc limit 1"}}', '2026-12-31 07:23:58.915846+00', '2026-12-31 07:23:58.937706+00'),
	(11, 5, 'billing', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 5.344180000000051}, "slowest": {"ms": 1.5887800000000425, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:24:00.860756+00', '2026-12-31 07:24:00.874199+00'),
	(14, 6, 'billing', 0, 7, '24', true, 24, 24, 0, 24, 7, 0, 4, '{"ms": {"busy": 63.75511999999435, "read": 5.951360000002751, "write": 7.10730999999214, "commit": 19.712219999997615, "process": 0.1438499999967462}, "slowest": {"ms": 8.146819999998115, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:24:03.104715+00', '2026-12-31 07:24:03.203037+00'),
	(15, 7, 'read ours', 1, 1, NULL, true, 9, 9, 0, 0, 1, 0, NULL, '{"ms": {"busy": 13.56710000000021}, "slowest": {"ms": 3.404319999999643, "statement": "with stored as ( insert into \"daybreak\".\"row_blocks\" (source …  as source group by 2, currency, line / 100000 returning currency, rows, total) select currency, sum(rows)::integer as rows, sum(total)::text as total from stored group by currency"}}', '2026-12-31 07:24:08.695903+00', '2026-12-31 07:24:08.726377+00'),
	(17, 7, 'match', 0, 1, '16', true, 6, 6, 0, 0, 1, 0, NULL, '{"ms": {"busy": 20.610529999999926}, "slowest": {"ms": 17.009769999999662, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:08.998956+00', '2026-12-31 07:24:09.035041+00'),
	(19, 7, 'match', 2, 1, '48', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 8.37844000000041}, "slowest": {"ms": 5.7358799999997245, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:09.018334+00', '2026-12-31 07:24:09.053395+00'),
	(23, 8, 'read ours', 3, 1, NULL, true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 20.800780000000486}, "slowest": {"ms": 6.273009999999886, "statement": "update \"daybreak\".\"sources\" set \"totals\" = $1 where \"daybreak\".\"sources\".\"id\" = $2"}}', '2026-12-31 07:24:09.586377+00', '2026-12-31 07:24:09.617385+00'),
	(18, 7, 'match', 1, 1, '32', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 20.039410000000316}, "slowest": {"ms": 15.288319999999658, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:08.999043+00', '2026-12-31 07:24:09.037107+00'),
	(28, 8, 'match', 3, 1, '64', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 17.93413000000055}, "slowest": {"ms": 15.372059999999692, "statement": "begin"}}', '2026-12-31 07:24:09.896298+00', '2026-12-31 07:24:09.969799+00'),
	(20, 7, 'match', 3, 1, '64', true, 6, 6, 0, 0, 1, 0, NULL, '{"ms": {"busy": 14.141630000000077}, "slowest": {"ms": 7.5438600000002225, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:09.020204+00', '2026-12-31 07:24:09.058693+00'),
	(21, 7, 'rules', 0, 6, '6', true, 0, 0, 0, 0, 6, 0, NULL, '{"ms": {"busy": 55.41264999999976, "commit": 4.275389999999788}, "slowest": {"ms": 5.583149999999932, "statement": "with free as materialized ( select part, row_id, side, date, … o.claim, u.claim), candidates = (coalesce(o.candidates, ''{}'') || u.tags)[1:5] from undecided u where o.run_id = $10 and o.row_id = u.row_id) select ids, \"matchedBefore\" from chosen"}}', '2026-12-31 07:24:09.060438+00', '2026-12-31 07:24:09.136267+00'),
	(22, 7, 'publish', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 23.56293000000005}, "slowest": {"ms": 1.1871799999998984, "statement": "select side, currency from ( select side, currency, 1 as row … lect side, currency, -1, -amount from \"daybreak\".\"open_items\" where run_id = $6 and closed_on is null) as movements group by side, currency having sum(rows) <> 0 or sum(total) <> 0"}}', '2026-12-31 07:24:09.141092+00', '2026-12-31 07:24:09.174195+00'),
	(24, 8, 'read theirs', 4, 1, '6', true, 5, 5, 0, 0, 1, 0, NULL, '{"ms": {"busy": 37.14586999999938, "read": 27.8477699999994, "write": 1.8729700000003504}, "slowest": {"ms": 1.7536399999999048, "statement": "begin"}}', '2026-12-31 07:24:09.586115+00', '2026-12-31 07:24:09.63192+00'),
	(25, 8, 'match', 0, 1, '16', true, 4, 4, 0, 0, 1, 0, NULL, '{"ms": {"busy": 50.37263999999959}, "slowest": {"ms": 18.05185999999958, "statement": "set local enable_nestloop = off; set local enable_mergejoin = off; set local enable_sort = off; set local jit = off; set local work_mem = ''64MB''"}}', '2026-12-31 07:24:09.894884+00', '2026-12-31 07:24:09.960459+00'),
	(26, 8, 'match', 1, 1, '32', true, 4, 4, 0, 0, 1, 0, NULL, '{"ms": {"busy": 20.57230999999956}, "slowest": {"ms": 14.138480000000527, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:09.894972+00', '2026-12-31 07:24:09.931148+00'),
	(27, 8, 'match', 2, 1, '48', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 19.335799999999836}, "slowest": {"ms": 19.927670000000035, "statement": "begin"}}', '2026-12-31 07:24:09.895009+00', '2026-12-31 07:24:09.971184+00'),
	(36, 9, 'match', 2, 1, '48', true, 5, 5, 0, 0, 1, 0, NULL, '{"ms": {"busy": 10.883389999999963}, "slowest": {"ms": 8.764340000000175, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:21.117096+00', '2026-12-31 07:24:21.146365+00'),
	(35, 9, 'match', 3, 1, '64', true, 5, 5, 0, 0, 1, 0, NULL, '{"ms": {"busy": 9.413540000000012}, "slowest": {"ms": 8.08273999999983, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:21.114555+00', '2026-12-31 07:24:21.148204+00'),
	(37, 9, 'rules', 0, 6, '6', true, 0, 0, 0, 0, 6, 0, NULL, '{"ms": {"busy": 45.848439999999755, "commit": 12.742859999999382}, "slowest": {"ms": 4.462120000000141, "statement": "with free as materialized ( select part, row_id, side, date, … o.claim, u.claim), candidates = (coalesce(o.candidates, ''{}'') || u.tags)[1:5] from undecided u where o.run_id = $47 and o.row_id = u.row_id) select ids, \"matchedBefore\" from chosen"}}', '2026-12-31 07:24:21.149688+00', '2026-12-31 07:24:21.21623+00'),
	(29, 8, 'rules', 0, 6, '6', true, 0, 0, 0, 0, 6, 0, NULL, '{"ms": {"busy": 53.205439999999726, "commit": 14.8479899999993}, "slowest": {"ms": 8.402660000000651, "statement": "with free as materialized ( select part, row_id, side, date, … o.claim, u.claim), candidates = (coalesce(o.candidates, ''{}'') || u.tags)[1:5] from undecided u where o.run_id = $47 and o.row_id = u.row_id) select ids, \"matchedBefore\" from chosen"}}', '2026-12-31 07:24:09.972736+00', '2026-12-31 07:24:10.052272+00'),
	(30, 8, 'publish', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 39.12365999999929}, "slowest": {"ms": 6.749170000000049, "statement": "select name from \"daybreak\".\"sources\" s where id = any($1::i … t currency, sum(total) as total from \"daybreak\".\"row_blocks\" where source_id = s.id group by 1) as stored using (currency) where read.total::numeric is distinct from stored.total))"}}', '2026-12-31 07:24:10.053326+00', '2026-12-31 07:24:10.097272+00'),
	(31, 9, 'read ours', 5, 1, NULL, true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 14.345260000000053}, "slowest": {"ms": 7.305439999999635, "statement": "with stored as ( insert into \"daybreak\".\"row_blocks\" (source …  as source group by 2, currency, line / 100000 returning currency, rows, total) select currency, sum(rows)::integer as rows, sum(total)::text as total from stored group by currency"}}', '2026-12-31 07:24:20.839075+00', '2026-12-31 07:24:20.873812+00'),
	(32, 9, 'read theirs', 6, 1, '3', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 30.275720000000092, "read": 25.605039999999917, "write": 1.795090000000073}, "slowest": {"ms": 1.2635399999999208, "statement": "insert into \"daybreak\".\"row_blocks\" (source_id, part, curren … ence\", unnest(string_to_array($9::text, $10, '''')) as \"written_amount\", unnest(string_to_array($11::text, $12, '''')) as \"text\") as sent) as source group by 2, currency, line / 100000"}}', '2026-12-31 07:24:20.841749+00', '2026-12-31 07:24:20.887173+00'),
	(34, 9, 'match', 1, 1, '32', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 9.740570000000389}, "slowest": {"ms": 7.469669999999951, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:21.08447+00', '2026-12-31 07:24:21.113637+00'),
	(33, 9, 'match', 0, 1, '16', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 13.021459999999934}, "slowest": {"ms": 6.489220000000387, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:24:21.083048+00', '2026-12-31 07:24:21.117539+00'),
	(38, 9, 'publish', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 24.65679}, "slowest": {"ms": 1.8912399999999252, "statement": "select side, currency from ( select side, currency, 1 as row … lect side, currency, -1, -amount from \"daybreak\".\"open_items\" where run_id = $6 and closed_on is null) as movements group by side, currency having sum(rows) <> 0 or sum(total) <> 0"}}', '2026-12-31 07:24:21.21774+00', '2026-12-31 07:24:21.250088+00'),
	(43, 10, 'match', 0, 1, '16', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 4.252880000000005}, "slowest": {"ms": 2.8076200000000426, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:21.852997+00', '2026-12-31 07:24:21.87333+00'),
	(39, 10, 'read ours', 7, 1, NULL, true, 1, 1, 0, 0, 1, 0, NULL, '{"ms": {"busy": 5.126440000000002}, "slowest": {"ms": 1.3540899999998146, "statement": "begin"}}', '2026-12-31 07:24:21.614165+00', '2026-12-31 07:24:21.636786+00'),
	(40, 10, 'read theirs', 8, 1, '3', true, 1, 1, 1, 0, 1, 0, NULL, '{"ms": {"busy": 21.06791999999996, "read": 15.083659999999782, "write": 1.2105499999997846}, "slowest": {"ms": 1.7420000000001892, "statement": "insert into \"daybreak\".\"set_aside\" (checkpoint_id, item, reason, content, idempotency_key, payload) select $1, * from unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::bytea[])"}}', '2026-12-31 07:24:21.614409+00', '2026-12-31 07:24:21.651988+00'),
	(44, 10, 'match', 2, 1, '48', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 6.754869999999755}, "slowest": {"ms": 3.5493000000001302, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:21.853112+00', '2026-12-31 07:24:21.874608+00'),
	(42, 10, 'match', 3, 1, '64', true, 4, 4, 0, 0, 1, 0, NULL, '{"ms": {"busy": 9.477210000000014}, "slowest": {"ms": 4.687289999999848, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:21.853221+00', '2026-12-31 07:24:21.878693+00'),
	(41, 10, 'match', 1, 1, '32', true, 4, 4, 0, 0, 1, 0, NULL, '{"ms": {"busy": 13.09871000000021}, "slowest": {"ms": 5.4143199999998615, "statement": "set local enable_nestloop = off; set local enable_mergejoin = off; set local enable_sort = off; set local jit = off; set local work_mem = ''64MB''"}}', '2026-12-31 07:24:21.852946+00', '2026-12-31 07:24:21.881253+00'),
	(52, 11, 'match', 2, 1, '48', true, 5, 5, 0, 0, 1, 0, NULL, '{"ms": {"busy": 15.859159999999974}, "slowest": {"ms": 12.938609999999699, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:26.780442+00', '2026-12-31 07:24:26.827727+00'),
	(53, 11, 'rules', 0, 6, '6', true, 0, 0, 0, 0, 6, 0, NULL, '{"ms": {"busy": 108.11663999999973, "commit": 38.7238499999994}, "slowest": {"ms": 12.55742999999984, "statement": "with free as materialized ( select part, row_id, side, date, … o.claim, u.claim), candidates = (coalesce(o.candidates, ''{}'') || u.tags)[1:5] from undecided u where o.run_id = $47 and o.row_id = u.row_id) select ids, \"matchedBefore\" from chosen"}}', '2026-12-31 07:24:26.833818+00', '2026-12-31 07:24:26.993115+00'),
	(54, 11, 'publish', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 34.89609999999993}, "slowest": {"ms": 2.777509999999893, "statement": "set local enable_nestloop = off; set local enable_mergejoin = off; set local enable_sort = off; set local jit = off; set local work_mem = ''64MB''"}}', '2026-12-31 07:24:26.996958+00', '2026-12-31 07:24:27.037477+00'),
	(45, 10, 'rules', 0, 6, '6', true, 0, 0, 0, 0, 6, 0, NULL, '{"ms": {"busy": 28.923349999999573, "commit": 2.2090399999997317}, "slowest": {"ms": 4.56815000000006, "statement": "with free as materialized ( select part, row_id, side, date, … o.claim, u.claim), candidates = (coalesce(o.candidates, ''{}'') || u.tags)[1:5] from undecided u where o.run_id = $47 and o.row_id = u.row_id) select ids, \"matchedBefore\" from chosen"}}', '2026-12-31 07:24:21.887521+00', '2026-12-31 07:24:21.927865+00'),
	(46, 10, 'publish', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 37.58489000000009}, "slowest": {"ms": 5.189969999999903, "statement": "update \"daybreak\".\"runs\" set \"state\" = $1, \"ended_at\" = now(), \"result\" = $2, \"error\" = $3 where (\"daybreak\".\"runs\".\"id\" = $4 and \"daybreak\".\"runs\".\"state\" <> $5)"}}', '2026-12-31 07:24:21.929509+00', '2026-12-31 07:24:21.970621+00'),
	(47, 11, 'read ours', 9, 1, NULL, true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 24.602690000000166}, "slowest": {"ms": 8.809479999999894, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:24:26.323557+00', '2026-12-31 07:24:26.395173+00'),
	(48, 11, 'read theirs', 10, 1, '3', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 41.070300000000316, "read": 30.159210000000257, "write": 3.9333700000001954}, "slowest": {"ms": 3.3286699999998746, "statement": "insert into \"daybreak\".\"row_blocks\" (source_id, part, curren … ence\", unnest(string_to_array($9::text, $10, '''')) as \"written_amount\", unnest(string_to_array($11::text, $12, '''')) as \"text\") as sent) as source group by 2, currency, line / 100000"}}', '2026-12-31 07:24:26.386552+00', '2026-12-31 07:24:26.444855+00'),
	(49, 11, 'match', 1, 1, '32', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 15.469279999999799}, "slowest": {"ms": 9.236359999999877, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:26.735799+00', '2026-12-31 07:24:26.783992+00'),
	(50, 11, 'match', 0, 1, '16', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 32.834749999999985}, "slowest": {"ms": 17.4384799999998, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:26.73631+00', '2026-12-31 07:24:26.798363+00'),
	(51, 11, 'match', 3, 1, '64', true, 5, 5, 0, 0, 1, 0, NULL, '{"ms": {"busy": 5.741349999999784}, "slowest": {"ms": 4.384519999999611, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:26.785135+00', '2026-12-31 07:24:26.811086+00'),
	(57, 12, 'match', 1, 1, '32', true, 4, 4, 0, 0, 1, 0, NULL, '{"ms": {"busy": 4.577959999999621}, "slowest": {"ms": 5.30475000000024, "statement": "begin"}}', '2026-12-31 07:24:27.641178+00', '2026-12-31 07:24:27.674839+00'),
	(55, 12, 'match', 3, 1, '64', true, 4, 4, 0, 0, 1, 0, NULL, '{"ms": {"busy": 6.997729999999592}, "slowest": {"ms": 5.435840000000098, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:27.639202+00', '2026-12-31 07:24:27.659804+00'),
	(56, 12, 'match', 0, 1, '16', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 7.27619999999979}, "slowest": {"ms": 3.2121699999997873, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:27.63911+00', '2026-12-31 07:24:27.660144+00'),
	(58, 12, 'match', 2, 1, '48', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 8.610679999999775}, "slowest": {"ms": 6.506800000000112, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:27.641092+00', '2026-12-31 07:24:27.677094+00'),
	(62, 13, 'read theirs', 12, 1, '2', true, 1, 1, 0, 0, 1, 0, NULL, '{"ms": {"busy": 19.533399999999347, "read": 15.380369999999857, "write": 1.2369100000005346}, "slowest": {"ms": 2.626760000000104, "statement": "begin"}}', '2026-12-31 07:24:28.247526+00', '2026-12-31 07:24:28.280978+00'),
	(59, 12, 'rules', 0, 6, '6', true, 0, 0, 0, 0, 6, 0, NULL, '{"ms": {"busy": 56.76506000000063, "commit": 10.557630000000245}, "slowest": {"ms": 8.017140000000836, "statement": "with free as materialized ( select part, row_id, side, date, … o.claim, u.claim), candidates = (coalesce(o.candidates, ''{}'') || u.tags)[1:5] from undecided u where o.run_id = $29 and o.row_id = u.row_id) select ids, \"matchedBefore\" from chosen"}}', '2026-12-31 07:24:27.68569+00', '2026-12-31 07:24:27.759125+00'),
	(60, 12, 'publish', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 24.876290000000154}, "slowest": {"ms": 3.7389899999998306, "statement": "select \"daybreak\".\"sources\".\"id\", \"daybreak\".\"sources\".\"run_ … ak\".\"day_sources\".\"run_id\" = $1 and \"daybreak\".\"sources\".\"corrects\" = $2) order by \"daybreak\".\"sources\".\"date\" asc, \"daybreak\".\"sources\".\"side\" asc, \"daybreak\".\"sources\".\"name\" asc"}}', '2026-12-31 07:24:27.760193+00', '2026-12-31 07:24:27.788224+00'),
	(61, 13, 'read ours', 11, 1, NULL, true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 15.476329999999507}, "slowest": {"ms": 4.266509999999471, "statement": "with stored as ( insert into \"daybreak\".\"row_blocks\" (source …  as source group by 2, currency, line / 100000 returning currency, rows, total) select currency, sum(rows)::integer as rows, sum(total)::text as total from stored group by currency"}}', '2026-12-31 07:24:28.248029+00', '2026-12-31 07:24:28.268903+00'),
	(65, 13, 'match', 1, 1, '32', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 11.880059999999503}, "slowest": {"ms": 6.297719999999572, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:28.456907+00', '2026-12-31 07:24:28.490502+00'),
	(63, 13, 'match', 0, 1, '16', true, 2, 2, 0, 0, 1, 0, NULL, '{"ms": {"busy": 5.148369999999886}, "slowest": {"ms": 2.4116800000001604, "statement": "with sorted_out as materialized ( select * from (select part … me then ''amount_differs'' else ''currency_differs'' end when repeats then ''duplicate'' else ''only_'' || side end as kind from left_over window same as (partition by reference)) as named"}}', '2026-12-31 07:24:28.456953+00', '2026-12-31 07:24:28.486083+00'),
	(66, 13, 'match', 2, 1, '48', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 12.19618999999966}, "slowest": {"ms": 6.1059299999997165, "statement": "set local enable_nestloop = off; set local enable_mergejoin = off; set local enable_sort = off; set local jit = off; set local work_mem = ''64MB''"}}', '2026-12-31 07:24:28.457098+00', '2026-12-31 07:24:28.491294+00'),
	(64, 13, 'match', 3, 1, '64', true, 6, 6, 0, 0, 1, 0, NULL, '{"ms": {"busy": 16.858210000000327}, "slowest": {"ms": 8.95299999999952, "statement": "set local enable_nestloop = off; set local enable_mergejoin = off; set local enable_sort = off; set local jit = off; set local work_mem = ''64MB''"}}', '2026-12-31 07:24:28.457189+00', '2026-12-31 07:24:28.496176+00'),
	(81, 18, 'bonus', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 11.875639999999748}, "slowest": {"ms": 4.677229999999781, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:24:46.063097+00', '2026-12-31 07:24:46.086624+00'),
	(76, 15, 'bonus', 0, 7, '24', true, 24, 24, 0, 24, 7, 0, 4, '{"ms": {"busy": 105.55404999999973, "read": 24.015509999999722, "write": 13.33712000000014, "commit": 23.133960000000116, "process": 0.6185900000000402}, "slowest": {"ms": 15.289350000000013, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:24:35.808259+00', '2026-12-31 07:24:35.936128+00'),
	(67, 13, 'rules', 0, 6, '6', true, 0, 0, 0, 0, 6, 0, NULL, '{"ms": {"busy": 50.645769999998265, "commit": 13.494699999999284}, "slowest": {"ms": 8.160469999999805, "statement": "update \"daybreak\".\"checkpoints\" set \"version\" = $1, \"positio …  \"id\", \"run_id\", \"step\", \"part\", \"version\", \"position\", \"done\", \"rows\", \"expected\", \"skipped\", \"written\", \"commits\", \"rollbacks\", \"chunk_size\", \"timing\", \"started_at\", \"updated_at\""}}', '2026-12-31 07:24:28.498514+00', '2026-12-31 07:24:28.579541+00'),
	(68, 13, 'publish', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 19.44549999999981}, "slowest": {"ms": 1.4736400000001595, "statement": "update \"daybreak\".\"runs\" set \"state\" = $1, \"ended_at\" = now(), \"result\" = $2, \"error\" = $3 where (\"daybreak\".\"runs\".\"id\" = $4 and \"daybreak\".\"runs\".\"state\" <> $5)"}}', '2026-12-31 07:24:28.58582+00', '2026-12-31 07:24:28.609014+00'),
	(69, 14, 'read ours', 13, 1, '4', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 51.75537000000031, "read": 43.5962199999999, "write": 2.8635299999996278}, "slowest": {"ms": 2.6174700000001394, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:24:31.704538+00', '2026-12-31 07:24:31.765779+00'),
	(70, 14, 'read theirs', 14, 1, '4', true, 3, 3, 0, 0, 1, 0, NULL, '{"ms": {"busy": 43.01299000000017, "read": 33.23474000000033, "write": 2.4722899999997026}, "slowest": {"ms": 3.2321999999999207, "statement": "update \"daybreak\".\"sources\" set \"totals\" = $1, \"facts\" = $2 where \"daybreak\".\"sources\".\"id\" = $3"}}', '2026-12-31 07:24:31.723304+00', '2026-12-31 07:24:31.776918+00'),
	(71, 14, 'match', 1, 0, NULL, false, 0, NULL, 0, 0, 0, 0, NULL, '{"ms": {}}', '2026-12-31 07:24:32.013747+00', '2026-12-31 07:24:32.013747+00'),
	(72, 14, 'match', 0, 0, NULL, false, 0, NULL, 0, 0, 0, 0, NULL, '{"ms": {}}', '2026-12-31 07:24:32.013815+00', '2026-12-31 07:24:32.013815+00'),
	(73, 14, 'match', 3, 0, NULL, false, 0, NULL, 0, 0, 0, 0, NULL, '{"ms": {}}', '2026-12-31 07:24:32.02907+00', '2026-12-31 07:24:32.02907+00'),
	(74, 14, 'match', 2, 0, NULL, false, 0, NULL, 0, 0, 0, 0, NULL, '{"ms": {}}', '2026-12-31 07:24:32.030262+00', '2026-12-31 07:24:32.030262+00'),
	(75, 15, 'bonus', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 6.836139999999887}, "slowest": {"ms": 2.5022899999999026, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:24:35.771068+00', '2026-12-31 07:24:35.796926+00'),
	(78, 16, 'bonus', 0, 3, '12', false, 12, 24, 0, 12, 3, 1, 2, '{"ms": {"busy": 34.72789999999941, "read": 8.696719999999914, "write": 7.6435599999999795, "commit": 5.488569999999527, "process": 0.40074000000049637}, "slowest": {"ms": 4.253479999999854, "statement": "insert into \"handled\" (\"step\", \"run\", \"item\") values ($1, $2, $3), ($4, $5, $6), ($7, $8, $9), ($10, $11, $12)"}}', '2026-12-31 07:24:39.661737+00', '2026-12-31 07:24:39.706216+00'),
	(77, 16, 'bonus', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 8.152570000000196}, "slowest": {"ms": 2.488670000000184, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:24:39.640633+00', '2026-12-31 07:24:39.656051+00'),
	(79, 17, 'bonus', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 6.638060000000223}, "slowest": {"ms": 2.3342399999996815, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:24:42.755057+00', '2026-12-31 07:24:42.77041+00'),
	(80, 17, 'bonus', 0, 7, '24', true, 24, 24, 0, 24, 7, 0, 4, '{"ms": {"busy": 54.86680999999953, "read": 16.581059999999525, "write": 7.354240000000118, "commit": 5.026859999999942, "process": 0.34625000000005457}, "slowest": {"ms": 8.63296999999966, "statement": "set constraints all immediate; release savepoint items"}}', '2026-12-31 07:24:42.775504+00', '2026-12-31 07:24:42.855852+00'),
	(83, 19, 'interest', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 5.9980800000003}, "slowest": {"ms": 2.183860000000095, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:24:49.30658+00', '2026-12-31 07:24:49.319663+00'),
	(82, 18, 'bonus', 0, 1, '4', false, 4, 24, 0, 4, 1, 1, 2, '{"ms": {"busy": 6.183619999999792, "read": 2.808269999999993, "write": 0.9034200000000965, "process": 0.1643300000000636}, "slowest": {"ms": 0.8977399999998852, "statement": "select coalesce(string_agg(packed, '''') filter (where bytes - … .\"name\" is not distinct from null then ''\u001f-'' else ''\u001f='' end) as packed from \"members\" where (true) and (\"members\".\"id\") <= ($1) order by \"members\".\"id\" limit $2) as page) as measured"}}', '2026-12-31 07:24:46.097866+00', '2026-12-31 07:24:46.109409+00'),
	(96, 22, 'roster', 0, 4, '12', true, 12, 12, 0, 12, 4, 0, 4, '{"ms": {"busy": 73.29146999999966, "read": 3.219290000000001, "write": 2.9485299999992094, "commit": 19.23427999999967, "process": 0.1404900000006819}, "slowest": {"ms": 8.551350000000184, "statement": "set constraints all immediate; release savepoint items"}}', '2026-12-31 07:25:07.590808+00', '2026-12-31 07:25:07.694256+00'),
	(95, 22, 'roster', 1, 2, '20', false, 8, 12, 0, 8, 2, 1, 2, '{"ms": {"busy": 22.572520000000623, "read": 10.710819999999785, "write": 1.7459099999996397, "commit": 0.5773800000001756, "process": 0.32211999999981344}, "slowest": {"ms": 6.38704000000007, "statement": "begin"}}', '2026-12-31 07:25:07.362353+00', '2026-12-31 07:25:07.408787+00'),
	(88, 20, 'interest', -2, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 20.746949999999742}, "slowest": {"ms": 9.195310000000063, "statement": "select \"id\", \"checkpoint_id\", \"text\" from \"daybreak\".\"export_blocks\" where (\"daybreak\".\"export_blocks\".\"checkpoint_id\" = $1 and \"daybreak\".\"export_blocks\".\"id\" > $2) order by \"daybreak\".\"export_blocks\".\"id\" asc limit $3"}}', '2026-12-31 07:24:54.115363+00', '2026-12-31 07:24:54.143939+00'),
	(84, 19, 'interest', 0, 7, '24', true, 24, 24, 2, 22, 7, 2, 4, '{"ms": {"busy": 86.63405999999986, "read": 21.467040000000907, "write": 7.612730000000283, "commit": 3.818829999999707, "process": 0.7808200000004035}, "slowest": {"ms": 11.41045000000031, "statement": "select coalesce(string_agg(packed, '''') filter (where bytes - …  null then ''\u001f-'' else ''\u001f='' end) as packed from \"members\" where (true) and (\"members\".\"id\") > ($1) and (\"members\".\"id\") <= ($2) order by \"members\".\"id\" limit $3) as page) as measured"}}', '2026-12-31 07:24:49.322966+00', '2026-12-31 07:24:49.436153+00'),
	(85, 19, 'interest', -2, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 21.896169999999984}, "slowest": {"ms": 5.522089999999935, "statement": "select \"id\", \"checkpoint_id\", \"text\" from \"daybreak\".\"export_blocks\" where (\"daybreak\".\"export_blocks\".\"checkpoint_id\" = $1 and \"daybreak\".\"export_blocks\".\"id\" > $2) order by \"daybreak\".\"export_blocks\".\"id\" asc limit $3"}}', '2026-12-31 07:24:49.653986+00', '2026-12-31 07:24:49.689229+00'),
	(86, 20, 'interest', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 15.939040000000205}, "slowest": {"ms": 3.6567000000000007, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:24:53.677736+00', '2026-12-31 07:24:53.709446+00'),
	(87, 20, 'interest', 0, 8, '24', true, 24, 24, 2, 22, 7, 2, 4, '{"ms": {"busy": 114.10899000000018, "read": 11.960779999999886, "write": 12.001440000000002, "commit": 9.894169999999576, "process": 0.6307700000006662}, "slowest": {"ms": 6.401119999999992, "statement": "insert into \"daybreak\".\"export_blocks\" (\"id\", \"checkpoint_id\", \"text\") values (default, $1, $2)"}}', '2026-12-31 07:24:53.7192+00', '2026-12-31 07:24:53.861449+00'),
	(90, 20, 'interest', 2000000000, 1, '6', true, 0, 0, 0, 1, 1, 0, NULL, '{"ms": {"busy": 16.202549999999974, "write": 1.1021600000003673, "process": 0.20141999999987092}, "slowest": {"ms": 1.7592100000001665, "statement": "rollback to savepoint items; release savepoint items"}}', '2026-12-31 07:24:58.327713+00', '2026-12-31 07:24:58.350363+00'),
	(91, 20, 'interest', -3, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 20.258119999999963}, "slowest": {"ms": 3.873530000000301, "statement": "select \"id\", \"checkpoint_id\", \"text\" from \"daybreak\".\"export_blocks\" where (\"daybreak\".\"export_blocks\".\"checkpoint_id\" = $1 and \"daybreak\".\"export_blocks\".\"id\" > $2) order by \"daybreak\".\"export_blocks\".\"id\" asc limit $3"}}', '2026-12-31 07:24:58.497794+00', '2026-12-31 07:24:58.52944+00'),
	(92, 21, 'mail', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 8.04302000000007}, "slowest": {"ms": 2.315270000000055, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:25:01.968542+00', '2026-12-31 07:25:01.990397+00'),
	(93, 21, 'mail', 0, 7, '24', true, 24, 24, 0, 24, 7, 0, 4, '{"ms": {"busy": 43.69290000000001, "read": 8.066160000000764, "write": 5.814410000000862, "commit": 12.223500000000058, "process": 0.6914200000001074}, "slowest": {"ms": 3.7628600000002734, "statement": "begin"}}', '2026-12-31 07:25:01.998693+00', '2026-12-31 07:25:02.103935+00'),
	(97, 23, 'signUps', -1, 1, '{"paging":"the lines of inputs/sign-ups.csv","ends":[null],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 40.20897999999988}, "slowest": {"ms": 0.717160000000149, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:25:11.555062+00', '2026-12-31 07:25:11.616033+00'),
	(94, 22, 'roster', -1, 1, '{"paging":"\"members\" by id","ends":[["12"],["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 5.986810000000332}, "slowest": {"ms": 2.1988000000001193, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:25:07.154957+00', '2026-12-31 07:25:07.171297+00'),
	(99, 24, 'backup', 0, 1, NULL, true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 0.8505399999999099}, "slowest": {"ms": 0.5785100000002785, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:25:14.984208+00', '2026-12-31 07:25:14.995349+00'),
	(98, 23, 'signUps', 0, 2, '{"line":9,"written":"a2ea9eb1dcd10b34c480c247dc76376e4439e96ea2b005b0bbc2a890febfe32f"}', false, 8, 24, 0, 8, 2, 1, 2, '{"ms": {"busy": 31.535709999999654, "read": 24.030229999999847, "write": 2.1911300000001575, "commit": 0.7041599999997743, "process": 0.11481000000003405}, "slowest": {"ms": 1.0453899999997702, "statement": "update \"daybreak\".\"checkpoints\" set \"version\" = $1, \"positio …  \"id\", \"run_id\", \"step\", \"part\", \"version\", \"position\", \"done\", \"rows\", \"expected\", \"skipped\", \"written\", \"commits\", \"rollbacks\", \"chunk_size\", \"timing\", \"started_at\", \"updated_at\""}}', '2026-12-31 07:25:11.627533+00', '2026-12-31 07:25:11.668177+00'),
	(100, 25, 'backup', 0, 0, NULL, false, 0, NULL, 0, 0, 0, 0, NULL, '{"ms": {}}', '2026-12-31 07:25:18.096147+00', '2026-12-31 07:25:18.096147+00'),
	(101, 26, 'invoice', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 6.9390699999999015}, "slowest": {"ms": 2.3770299999996496, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:25:21.227179+00', '2026-12-31 07:25:21.24709+00'),
	(106, 27, 'points', 2, 3, '24', true, 8, 8, 0, 8, 3, 0, 4, '{"ms": {"busy": 25.39274000000023, "read": 5.400209999999788, "write": 3.2599600000003193, "commit": 5.683610000000044, "process": 0.22037000000000262}, "slowest": {"ms": 2.740419999999631, "statement": "update \"daybreak\".\"checkpoints\" set \"version\" = $1, \"positio …  \"id\", \"run_id\", \"step\", \"part\", \"version\", \"position\", \"done\", \"rows\", \"expected\", \"skipped\", \"written\", \"commits\", \"rollbacks\", \"chunk_size\", \"timing\", \"started_at\", \"updated_at\""}}', '2026-12-31 07:25:25.327299+00', '2026-12-31 07:25:25.371373+00'),
	(102, 26, 'invoice', 0, 7, '24', true, 24, 24, 0, 24, 7, 0, 4, '{"ms": {"busy": 70.71099999999979, "read": 9.572889999999916, "write": 10.640259999999671, "commit": 15.768420000000333, "process": 0.5861399999998866}, "slowest": {"ms": 6.002850000000308, "statement": "select relation from pg_locks where pid = pg_backend_pid() and locktype = ''relation'' and mode = $1"}}', '2026-12-31 07:25:21.25257+00', '2026-12-31 07:25:21.347527+00'),
	(103, 26, 'remind', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 2.9161999999996624}, "slowest": {"ms": 1.0203499999997803, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:25:21.558328+00', '2026-12-31 07:25:21.570355+00'),
	(110, 28, 'mail', 0, 3, '12', false, 12, 24, 0, 12, 3, 0, 4, '{"ms": {"busy": 29.827310000000125, "read": 4.004160000000411, "write": 2.0990700000002107, "commit": 3.5611300000000483, "process": 0.3917700000001787}, "slowest": {"ms": 9.485959999999977, "statement": "set constraints all immediate; release savepoint items"}}', '2026-12-31 07:25:28.52979+00', '2026-12-31 07:25:28.584752+00'),
	(107, 27, 'points', 0, 3, '8', true, 8, 8, 0, 8, 3, 0, 4, '{"ms": {"busy": 21.34181000000035, "read": 6.552100000000337, "write": 1.607810000000427, "commit": 2.7024600000004284, "process": 0.05502000000024054}, "slowest": {"ms": 4.303049999999985, "statement": "with held as materialized (select id from \"daybreak\".\"checkpoints\" where id = $1 and version = $2 for no key update) select pg_advisory_xact_lock_shared($3, id) from held"}}', '2026-12-31 07:25:25.542918+00', '2026-12-31 07:25:25.58334+00'),
	(104, 26, 'remind', 0, 2, '8', false, 8, 24, 0, 8, 2, 1, 2, '{"ms": {"busy": 7.6889900000001035, "read": 2.6103699999998753, "write": 1.200430000000324, "commit": 0.4776799999999639, "process": 0.2185500000000502}, "slowest": {"ms": 0.6526300000000447, "statement": "update \"daybreak\".\"checkpoints\" set \"version\" = $1, \"positio …  \"id\", \"run_id\", \"step\", \"part\", \"version\", \"position\", \"done\", \"rows\", \"expected\", \"skipped\", \"written\", \"commits\", \"rollbacks\", \"chunk_size\", \"timing\", \"started_at\", \"updated_at\""}}', '2026-12-31 07:25:21.577913+00', '2026-12-31 07:25:21.596486+00'),
	(105, 27, 'points', -1, 1, '{"paging":"\"members\" by id","ends":[["8"],["16"],["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 6.954740000000129}, "slowest": {"ms": 2.376270000000204, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:25:25.078791+00', '2026-12-31 07:25:25.092951+00'),
	(108, 27, 'points', 1, 1, '12', false, 4, 8, 0, 4, 1, 0, 4, '{"ms": {"busy": 10.67336000000023, "read": 6.885830000000169, "write": 0.6938000000000102, "process": 0.05904000000009546}, "slowest": {"ms": 5.344620000000305, "statement": "select \"members\".\"id\", \"members\".\"name\" from \"members\" limit 0"}}', '2026-12-31 07:25:25.724909+00', '2026-12-31 07:25:25.749739+00'),
	(109, 28, 'mail', -1, 1, '{"paging":"\"members\" by id","ends":[["24"]],"rows":24,"warnings":[]}', true, 0, 0, 0, 0, 1, 0, NULL, '{"ms": {"busy": 6.980150000000322}, "slowest": {"ms": 2.66208000000006, "statement": "select array(select attname::text from pg_attribute where at … by place))), ''[]'') from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam where indrelid = $2::regclass and indisvalid and amname = ''btree'') as indexes"}}', '2026-12-31 07:25:28.500316+00', '2026-12-31 07:25:28.522021+00'),
	(5, 3, 'expire', 0, 8, NULL, false, 2, NULL, 0, 2, 4, 4, NULL, '{"ms": {"busy": 66.99357999999984, "write": 56.31564999999773}, "slowest": {"ms": 4.698279999999613, "statement": "select \"coupons\".\"id\"::text as id, ((extract(epoch from \"cou … until from \"coupons\" where (ctid = any((select $1::tid[])::tid[])) and ((\"coupons\".\"state\" = $2) and \"coupons\".\"due\" <= statement_timestamp()) is true for no key update skip locked"}}', '2026-12-31 07:23:48.786483+00', '2026-12-31 07:25:31.628018+00');

INSERT INTO daybreak.day_sources VALUES
	(7, 1),
	(7, 2),
	(8, 3),
	(8, 4),
	(9, 5),
	(9, 6),
	(10, 7),
	(10, 8),
	(11, 9),
	(11, 10),
	(12, 7),
	(12, 8),
	(13, 11),
	(13, 12),
	(14, 13),
	(14, 14);

INSERT INTO daybreak.days VALUES
	(7, NULL, '{}', false, false),
	(8, 7, '{}', false, false),
	(9, 8, '{}', false, false),
	(10, 9, '{}', false, false),
	(11, 8, '{}', false, false),
	(12, 11, '{}', false, false),
	(13, 12, '{}', false, false),
	(14, NULL, '{}', false, false);

INSERT INTO daybreak.decisions OVERRIDING SYSTEM VALUE VALUES
	(1, 21, 'match', 'anna', '2026-12-31 07:24:12.089272+00', 'Charges', NULL, '2026-03-03', '2026-03-03', '[{"tag": "2f77e20540c1", "date": "2026-03-02", "side": "ours", "amount": "70.00", "currency": "EUR", "reference": "SHORT-1"}, {"tag": "a30bc121bb7d", "date": "2026-03-02", "side": "theirs", "amount": "65.00", "currency": "EUR", "reference": "SHORT-1"}]'),
	(2, 21, 'write-off', 'anna', '2026-12-31 07:24:13.294061+00', 'Fees', NULL, '2026-03-03', '2026-03-03', '[{"tag": "9037ecfaa367", "date": "2026-03-02", "side": "theirs", "amount": "-5.00", "currency": "EUR", "reference": "FEE-1"}, {"tag": "2c13b374149e", "date": "2026-03-03", "side": "theirs", "amount": "-6.00", "currency": "EUR", "reference": "FEE-2"}]'),
	(3, 21, 'unmatch', 'anna', '2026-12-31 07:24:14.462515+00', 'Namesake', NULL, '2026-03-03', '2026-03-03', '[{"tag": "d6aff9032ca5", "date": "2026-03-02", "side": "theirs", "amount": "15.00", "currency": "EUR", "reference": "APART-1"}, {"tag": "366a1fe1f0b4", "date": "2026-03-02", "side": "ours", "amount": "15.00", "currency": "EUR", "reference": "APART-1"}]'),
	(4, 21, 'assign', 'anna', '2026-12-31 07:24:15.698941+00', NULL, 'ben', '2026-03-03', '2026-03-03', '[{"tag": "08aabd38c3fe", "date": "2026-03-02", "side": "ours", "amount": "80.00", "currency": "EUR", "reference": "LATE-1"}]'),
	(5, 21, 'note', 'anna', '2026-12-31 07:24:16.857604+00', 'Chased', NULL, '2026-03-03', '2026-03-03', '[{"tag": "08aabd38c3fe", "date": "2026-03-02", "side": "ours", "amount": "80.00", "currency": "EUR", "reference": "LATE-1"}]'),
	(6, 21, 'close', 'anna', '2026-12-31 07:24:18.049065+00', NULL, '2026-03-03', '2026-03-03', '2026-03-03', '[]'),
	(7, 21, 'reopen', 'anna', '2026-12-31 07:24:23.463636+00', 'Disputed', NULL, '2026-03-05', '2026-03-05', '[{"tag": "2c13b374149e", "date": "2026-03-03", "side": "theirs", "amount": "-6.00", "currency": "EUR", "reference": "FEE-2"}]');

INSERT INTO daybreak.effects OVERRIDING SYSTEM VALUE VALUES
	(34, 110, '9', 'd75a96fb61ca8807eced1c65f49997a9', '\xff0f6f22026964491222046e616d6522084d656d62657220397b02', 0, '2026-12-31 07:25:28.566225+00'),
	(35, 110, '10', '2ae9e184365ca50e06f92ddb345b1aef', '\xff0f6f22026964491422046e616d6522094d656d6265722031307b02', 0, '2026-12-31 07:25:28.566225+00'),
	(36, 110, '11', 'bd75cfaeadab82efaae66785a886aff5', '\xff0f6f22026964491622046e616d6522094d656d6265722031317b02', 0, '2026-12-31 07:25:28.566225+00'),
	(37, 110, '12', '7846d7f40f618979b45f0a6348e283db', '\xff0f6f22026964491822046e616d6522094d656d6265722031327b02', 0, '2026-12-31 07:25:28.566225+00'),
	(38, 5, '5', '44a40051ca2f66c6b679249f01375d92', '\xff0f6f22026964490a2205737461746522076578706972656422036475654400008083bdca79422207726566756e647349007b04', 0, '2026-12-31 07:25:31.599961+00');

INSERT INTO daybreak.export_blocks OVERRIDING SYSTEM VALUE VALUES
	(1, 84, '\x312c4d656d62657220310a322c4d656d62657220320a332c4d656d62657220330a342c4d656d62657220340a'),
	(2, 84, '\x362c4d656d62657220360a372c4d656d62657220370a382c4d656d62657220380a'),
	(3, 84, '\x392c4d656d62657220390a31302c4d656d6265722031300a31312c4d656d6265722031310a31322c4d656d6265722031320a'),
	(4, 84, '\x31332c4d656d6265722031330a31342c4d656d6265722031340a31352c4d656d6265722031350a31362c4d656d6265722031360a'),
	(5, 84, '\x31382c4d656d6265722031380a31392c4d656d6265722031390a32302c4d656d6265722032300a'),
	(6, 84, '\x32312c4d656d6265722032310a32322c4d656d6265722032320a32332c4d656d6265722032330a32342c4d656d6265722032340a'),
	(7, 87, '\x312c4d656d62657220310a322c4d656d62657220320a332c4d656d62657220330a342c4d656d62657220340a'),
	(8, 87, '\x362c4d656d62657220360a372c4d656d62657220370a382c4d656d62657220380a'),
	(9, 87, '\x392c4d656d62657220390a31302c4d656d6265722031300a31312c4d656d6265722031310a31322c4d656d6265722031320a'),
	(10, 87, '\x31332c4d656d6265722031330a31342c4d656d6265722031340a31352c4d656d6265722031350a31362c4d656d6265722031360a'),
	(11, 87, '\x31382c4d656d6265722031380a31392c4d656d6265722031390a32302c4d656d6265722032300a'),
	(12, 87, '\x32312c4d656d6265722032310a32322c4d656d6265722032320a32332c4d656d6265722032330a32342c4d656d6265722032340a'),
	(13, 90, '\x352c4d656d62657220350a'),
	(14, 95, '\x31332c4d656d6265722031330a31342c4d656d6265722031340a31352c4d656d6265722031350a31362c4d656d6265722031360a'),
	(15, 95, '\x31372c4d656d6265722031370a31382c4d656d6265722031380a31392c4d656d6265722031390a32302c4d656d6265722032300a'),
	(16, 96, '\x312c4d656d62657220310a322c4d656d62657220320a332c4d656d62657220330a342c4d656d62657220340a'),
	(17, 96, '\x352c4d656d62657220350a362c4d656d62657220360a372c4d656d62657220370a382c4d656d62657220380a'),
	(18, 96, '\x392c4d656d62657220390a31302c4d656d6265722031300a31312c4d656d6265722031310a31322c4d656d6265722031320a');

INSERT INTO daybreak.jobs OVERRIDING SYSTEM VALUE VALUES
	(10, 'shop', 'bonus', 'batch', '{"runId": "01a2cafc-a807-7e47-9708-9facf6b4c5d2", "workflowId": "shop/bonus/summer"}', NULL, NULL, false, NULL),
	(12, 'shop', 'interest', 'batch', '{"runId": "01a2cafc-d64a-7365-9c32-fe514206d562", "workflowId": "shop/interest/retry"}', NULL, NULL, false, NULL),
	(1, 'shop', 'fees', 'batch', '{"runId": "01a2cafb-b087-7ec9-92e4-117484c1b66a", "workflowId": "shop/fees/2026-03-04T03:00"}', '2026-12-31 07:23:47.893892+00', NULL, true, NULL),
	(14, 'shop', 'roster', 'batch', '{"runId": "01a2cafc-fa89-7431-9135-f7ecbd1a51ca", "workflowId": "shop/roster/half-staged"}', NULL, NULL, false, NULL),
	(15, 'shop', 'signUps', 'batch', '{"runId": "01a2cafd-0b24-77ae-b6e6-d6a317ab63c3", "workflowId": "shop/signUps/march"}', NULL, NULL, false, NULL),
	(6, 'shop', 'billing', 'batch', '{"runId": "01a2cafb-feb5-7061-a2e5-40bcbfda2ec0", "workflowId": "shop/billing/2026-12-01T03:00"}', '2026-09-17 00:00:00+00', '2026-12-01 02:00:00+00', false, NULL),
	(18, 'shop', 'backup', 'task', '{"runId": "01a2cafd-2521-7a62-9e53-fd55b9d86668", "workflowId": "shop/backup/second"}', NULL, NULL, false, NULL),
	(19, 'shop', 'monthEnd', 'sequence', '{"runId": "01a2cafd-318b-74f9-8329-5ba64b9db005", "workflowId": "shop/monthEnd/2026-02-28"}', NULL, NULL, false, NULL),
	(21, 'shop', 'settlement', 'reconcile', '{"runId": "01a2cafc-5a62-7c42-85b9-12a51ff3e0a3", "workflowId": "shop/settlement/2026-03-06"}', NULL, NULL, false, NULL),
	(11, 'shop', 'points', 'batch', '{"runId": "01a2cafd-405c-754b-9947-28ee8d3a6308", "workflowId": "shop/points/killed"}', NULL, NULL, false, NULL),
	(22, 'shop', 'bank', 'reconcile', '{"runId": "01a2cafc-6f53-7a75-aa3e-aa17dba0514e", "workflowId": "shop/bank/2026-03-02"}', NULL, NULL, false, NULL),
	(13, 'shop', 'mail', 'batch', '{"runId": "01a2cafd-4dc7-7ab4-b407-41fd76a30498", "workflowId": "shop/mail/queued"}', NULL, NULL, false, NULL),
	(9, 'shop', 'coupons', 'expire', '{"runId": "01a2cafb-cc34-79ee-a0eb-a8f8f1ea55ed", "workflowId": "shop/coupons/wake-2026-12-31T07:23:48Z"}', '2026-12-31 07:23:48.05652+00', NULL, false, NULL);

INSERT INTO daybreak.match_blocks VALUES
	(7, 'EUR', '{4294967297}', '{8589934594}', 10.00),
	(7, 'EUR', '{4294967305}', '{8589934600}', 15.00),
	(8, 'EUR', '{12884901889}', '{17179869186}', 11.00),
	(9, 'EUR', '{21474836482}', '{25769803779}', 16.00),
	(10, 'EUR', '{30064771073}', '{34359738370}', 17.00),
	(11, 'EUR', '{38654705665}', '{42949672962}', 14.00),
	(12, 'EUR', '{30064771073}', '{34359738370}', 17.00),
	(13, 'EUR', '{47244640257}', '{51539607554}', 18.00);

INSERT INTO daybreak.migrations VALUES
	(1798680332223, 'c499bcfdc041c91fdc7f484b491ca60767751e52478676678e29eb3f551c0a50'),
	(1798680333282, 'c7c7317e24b3f990c279d2bac50a2b47ccd477db2f8ccf5ebc1fd64ee577b73d'),
	(1798680334611, 'da3c146e3182d9c171c437ad90f788af531923e48dd21b5c0da016ffea3bc5f1');

INSERT INTO daybreak.movements OVERRIDING SYSTEM VALUE VALUES
	(1, 7, 'matched', '2026-03-02', 'cac06a86-3d35-429b-b9cd-054e1099a7a7', 'reference', 1, NULL, NULL, NULL, 54, 8589934595, 'theirs', '2026-03-02', '2026-03-02', NULL, 'NEAR-1', 19.99, 'EUR', NULL, NULL, '75b175a94220', NULL),
	(2, 7, 'matched', '2026-03-02', 'cac06a86-3d35-429b-b9cd-054e1099a7a7', 'reference', 1, NULL, NULL, NULL, 54, 4294967298, 'ours', '2026-03-02', '2026-03-02', '2', 'NEAR-1', 20.00, 'EUR', NULL, NULL, 'e84cd1e0d929', NULL),
	(3, 7, 'matched', '2026-03-02', 'cc806418-82a1-44dd-bb85-902323984503', 'reference-in-text', 3, NULL, NULL, NULL, 25, 4294967299, 'ours', '2026-03-02', '2026-03-02', '3', 'TEXT-1', 30.00, 'EUR', NULL, NULL, '0e52f54ffdd9', NULL),
	(4, 7, 'matched', '2026-03-02', 'cc806418-82a1-44dd-bb85-902323984503', 'reference-in-text', 3, NULL, NULL, NULL, 45, 8589934596, 'theirs', '2026-03-02', '2026-03-02', NULL, '', 30.00, 'EUR', 'Thanks for TEXT-1', NULL, '514fddb4acd7', NULL),
	(5, 7, 'matched', '2026-03-02', 'b0c92463-c945-4601-9e0d-6b3445c823ba', 'group', 5, NULL, NULL, NULL, 13, 4294967301, 'ours', '2026-03-02', '2026-03-02', '5', 'PART-2', 52.00, 'EUR', NULL, '{"group": "PAYOUT-1"}', '9ebae8286385', NULL),
	(6, 7, 'matched', '2026-03-02', 'b0c92463-c945-4601-9e0d-6b3445c823ba', 'group', 5, NULL, NULL, NULL, 28, 4294967300, 'ours', '2026-03-02', '2026-03-02', '4', 'PART-1', 41.00, 'EUR', NULL, '{"group": "PAYOUT-1"}', '5f05ca0f3054', NULL),
	(7, 7, 'matched', '2026-03-02', 'b0c92463-c945-4601-9e0d-6b3445c823ba', 'group', 5, NULL, NULL, NULL, 49, 8589934597, 'theirs', '2026-03-02', '2026-03-02', NULL, 'PAYOUT-1', 93.00, 'EUR', NULL, NULL, '260fa38fc8d0', NULL),
	(8, 8, 'matched', '2026-03-03', '25d3e689-aa64-44b1-adab-2a895c2dee2a', 'amount-and-date', 7, NULL, NULL, NULL, 12, 4294967302, 'ours', '2026-03-02', '2026-03-02', '6', 'UNNAMED-1', 61.17, 'EUR', NULL, NULL, '07fdc9a0d056', NULL),
	(9, 8, 'matched', '2026-03-03', '25d3e689-aa64-44b1-adab-2a895c2dee2a', 'amount-and-date', 7, NULL, NULL, NULL, 45, 8589934598, 'theirs', '2026-03-02', '2026-03-02', NULL, '', 61.17, 'EUR', 'Transfer', NULL, '78061b287c0f', NULL),
	(10, 8, 'matched', '2026-03-03', '1aadcb39-943e-4aa8-ab41-cf1f8905efbb', 'manual', NULL, 1, NULL, NULL, 6, 8589934599, 'theirs', '2026-03-02', '2026-03-02', NULL, 'SHORT-1', 65.00, 'EUR', NULL, NULL, 'a30bc121bb7d', NULL),
	(11, 8, 'matched', '2026-03-03', '1aadcb39-943e-4aa8-ab41-cf1f8905efbb', 'manual', NULL, 1, NULL, NULL, 6, 4294967303, 'ours', '2026-03-02', '2026-03-02', '7', 'SHORT-1', 70.00, 'EUR', NULL, NULL, '2f77e20540c1', NULL),
	(12, 8, 'written_off', '2026-03-03', 'da32b16f-6f6a-44c1-ada3-fea2277b5e7d', NULL, NULL, 2, NULL, NULL, 13, 17179869190, 'theirs', '2026-03-03', '2026-03-03', NULL, 'FEE-2', -6.00, 'EUR', 'Card fee', NULL, '2c13b374149e', NULL),
	(13, 8, 'written_off', '2026-03-03', '356456bf-ae4d-4e0f-b723-9b349be02795', NULL, NULL, 2, NULL, NULL, 59, 8589934601, 'theirs', '2026-03-02', '2026-03-02', NULL, 'FEE-1', -5.00, 'EUR', 'Monthly fee', NULL, '9037ecfaa367', NULL),
	(14, 8, 'reopened', '2026-03-03', NULL, NULL, NULL, 3, NULL, 7, 60, 8589934600, 'theirs', '2026-03-02', '2026-03-02', NULL, 'APART-1', 15.00, 'EUR', NULL, NULL, 'd6aff9032ca5', NULL),
	(15, 8, 'reopened', '2026-03-03', NULL, NULL, NULL, 3, NULL, 7, 60, 4294967305, 'ours', '2026-03-02', '2026-03-02', '9', 'APART-1', 15.00, 'EUR', NULL, NULL, '366a1fe1f0b4', NULL),
	(16, 10, 'reopened', '2026-03-05', NULL, NULL, NULL, 7, 12, NULL, 13, 17179869190, 'theirs', '2026-03-03', '2026-03-03', NULL, 'FEE-2', -6.00, 'EUR', 'Card fee', NULL, '2c13b374149e', NULL),
	(17, 12, 'reopened', '2026-03-05', NULL, NULL, NULL, 7, 12, NULL, 13, 17179869190, 'theirs', '2026-03-03', '2026-03-03', NULL, 'FEE-2', -6.00, 'EUR', 'Card fee', NULL, '2c13b374149e', NULL);

INSERT INTO daybreak.open_items VALUES
	(7, 34, 4294967304, 'ours', '2026-03-02', '2026-03-02', '8', 'LATE-1', 80.00, 'EUR', NULL, NULL, '08aabd38c3fe', NULL, 'only_ours', true, false, false, 0, NULL, NULL, NULL),
	(7, 59, 8589934601, 'theirs', '2026-03-02', '2026-03-02', NULL, 'FEE-1', -5.00, 'EUR', 'Monthly fee', NULL, '9037ecfaa367', NULL, 'only_theirs', true, false, false, 0, NULL, NULL, NULL),
	(9, 60, 8589934600, 'theirs', '2026-03-02', '2026-03-02', NULL, 'APART-1', 15.00, 'EUR', NULL, NULL, 'd6aff9032ca5', 3, 'only_theirs', false, false, false, 0, NULL, NULL, NULL),
	(9, 60, 4294967305, 'ours', '2026-03-02', '2026-03-02', '9', 'APART-1', 15.00, 'EUR', NULL, NULL, '366a1fe1f0b4', 3, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(7, 6, 8589934599, 'theirs', '2026-03-02', '2026-03-02', NULL, 'SHORT-1', 65.00, 'EUR', NULL, NULL, 'a30bc121bb7d', NULL, 'amount_differs', false, false, false, 1, '{2f77e20540c1,2f77e20540c1}', NULL, NULL),
	(7, 6, 4294967303, 'ours', '2026-03-02', '2026-03-02', '7', 'SHORT-1', 70.00, 'EUR', NULL, NULL, '2f77e20540c1', NULL, 'amount_differs', false, false, false, 1, '{a30bc121bb7d,a30bc121bb7d}', NULL, NULL),
	(7, 12, 4294967302, 'ours', '2026-03-02', '2026-03-02', '6', 'UNNAMED-1', 61.17, 'EUR', NULL, NULL, '07fdc9a0d056', NULL, 'only_ours', true, false, false, 2, '{78061b287c0f}', NULL, NULL),
	(7, 45, 8589934598, 'theirs', '2026-03-02', '2026-03-02', NULL, '', 61.17, 'EUR', 'Transfer', NULL, '78061b287c0f', NULL, 'only_theirs', true, false, false, 2, '{07fdc9a0d056}', NULL, NULL),
	(8, 16, 17179869187, 'theirs', '2026-03-03', '2026-03-03', NULL, 'TWICE-1', 11.00, 'EUR', NULL, NULL, '75c747d5fb63', NULL, 'duplicate', false, true, false, 0, NULL, NULL, NULL),
	(8, 34, 4294967304, 'ours', '2026-03-02', '2026-03-02', '8', 'LATE-1', 80.00, 'EUR', NULL, NULL, '08aabd38c3fe', NULL, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(10, 13, 17179869190, 'theirs', '2026-03-03', '2026-03-03', NULL, 'FEE-2', -6.00, 'EUR', 'Card fee', NULL, '2c13b374149e', NULL, 'only_theirs', false, false, false, 0, NULL, '2026-03-05', NULL),
	(11, 17, 17179869189, 'theirs', '2026-03-03', '2026-03-03', NULL, 'CANCELLED-1', 13.00, 'EUR', NULL, NULL, 'eb951b174009', NULL, 'only_theirs', false, false, true, 0, NULL, NULL, NULL),
	(11, 16, 17179869187, 'theirs', '2026-03-03', '2026-03-03', NULL, 'TWICE-1', 11.00, 'EUR', NULL, NULL, '75c747d5fb63', NULL, 'duplicate', false, true, false, 0, NULL, NULL, NULL),
	(11, 60, 8589934600, 'theirs', '2026-03-02', '2026-03-02', NULL, 'APART-1', 15.00, 'EUR', NULL, NULL, 'd6aff9032ca5', 3, 'only_theirs', false, false, false, 0, NULL, NULL, NULL),
	(9, 41, 21474836481, 'ours', '2026-03-04', '2026-03-04', '13', 'CORRECTED-1', 14.00, 'EUR', NULL, NULL, '9cb9a223087b', NULL, 'amount_differs', false, false, false, 1, '{c059c479a254,c059c479a254}', NULL, NULL),
	(8, 53, 12884901890, 'ours', '2026-03-03', '2026-03-03', '11', 'DOLLARS-1', 12.00, 'EUR', NULL, NULL, '67fe2b74140a', NULL, 'currency_differs', false, false, false, 1, '{e6ea61d1cd27,e6ea61d1cd27}', NULL, NULL),
	(8, 53, 17179869188, 'theirs', '2026-03-03', '2026-03-03', NULL, 'DOLLARS-1', 12.00, 'USD', NULL, NULL, 'e6ea61d1cd27', NULL, 'currency_differs', false, false, false, 1, '{67fe2b74140a,67fe2b74140a}', NULL, NULL),
	(8, 17, 17179869189, 'theirs', '2026-03-03', '2026-03-03', NULL, 'CANCELLED-1', 13.00, 'EUR', NULL, NULL, 'eb951b174009', NULL, 'only_theirs', false, false, true, 0, NULL, NULL, NULL),
	(8, 6, 8589934599, 'theirs', '2026-03-02', '2026-03-02', NULL, 'SHORT-1', 65.00, 'EUR', NULL, NULL, 'a30bc121bb7d', NULL, 'amount_differs', false, false, false, 1, '{2f77e20540c1,2f77e20540c1}', NULL, '2026-03-03'),
	(8, 6, 4294967303, 'ours', '2026-03-02', '2026-03-02', '7', 'SHORT-1', 70.00, 'EUR', NULL, NULL, '2f77e20540c1', NULL, 'amount_differs', false, false, false, 1, '{a30bc121bb7d,a30bc121bb7d}', NULL, '2026-03-03'),
	(8, 13, 17179869190, 'theirs', '2026-03-03', '2026-03-03', NULL, 'FEE-2', -6.00, 'EUR', 'Card fee', NULL, '2c13b374149e', NULL, 'only_theirs', true, false, false, 0, NULL, NULL, '2026-03-03'),
	(8, 59, 8589934601, 'theirs', '2026-03-02', '2026-03-02', NULL, 'FEE-1', -5.00, 'EUR', 'Monthly fee', NULL, '9037ecfaa367', NULL, 'only_theirs', false, false, false, 0, NULL, NULL, '2026-03-03'),
	(8, 60, 8589934600, 'theirs', '2026-03-02', '2026-03-02', NULL, 'APART-1', 15.00, 'EUR', NULL, NULL, 'd6aff9032ca5', 3, 'only_theirs', false, false, false, 0, NULL, '2026-03-03', NULL),
	(8, 60, 4294967305, 'ours', '2026-03-02', '2026-03-02', '9', 'APART-1', 15.00, 'EUR', NULL, NULL, '366a1fe1f0b4', 3, 'only_ours', false, false, false, 0, NULL, '2026-03-03', NULL),
	(9, 17, 17179869189, 'theirs', '2026-03-03', '2026-03-03', NULL, 'CANCELLED-1', 13.00, 'EUR', NULL, NULL, 'eb951b174009', NULL, 'only_theirs', false, false, true, 0, NULL, NULL, NULL),
	(9, 16, 17179869187, 'theirs', '2026-03-03', '2026-03-03', NULL, 'TWICE-1', 11.00, 'EUR', NULL, NULL, '75c747d5fb63', NULL, 'duplicate', false, true, false, 0, NULL, NULL, NULL),
	(9, 34, 4294967304, 'ours', '2026-03-02', '2026-03-02', '8', 'LATE-1', 80.00, 'EUR', NULL, NULL, '08aabd38c3fe', NULL, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(9, 41, 25769803778, 'theirs', '2026-03-04', '2026-03-04', NULL, 'CORRECTED-1', 41.00, 'EUR', NULL, NULL, 'c059c479a254', NULL, 'amount_differs', false, false, false, 1, '{9cb9a223087b,9cb9a223087b}', NULL, NULL),
	(9, 53, 12884901890, 'ours', '2026-03-03', '2026-03-03', '11', 'DOLLARS-1', 12.00, 'EUR', NULL, NULL, '67fe2b74140a', NULL, 'currency_differs', false, false, false, 1, '{e6ea61d1cd27,e6ea61d1cd27}', NULL, NULL),
	(9, 53, 17179869188, 'theirs', '2026-03-03', '2026-03-03', NULL, 'DOLLARS-1', 12.00, 'USD', NULL, NULL, 'e6ea61d1cd27', NULL, 'currency_differs', false, false, false, 1, '{67fe2b74140a,67fe2b74140a}', NULL, NULL),
	(10, 60, 8589934600, 'theirs', '2026-03-02', '2026-03-02', NULL, 'APART-1', 15.00, 'EUR', NULL, NULL, 'd6aff9032ca5', 3, 'only_theirs', false, false, false, 0, NULL, NULL, NULL),
	(10, 60, 4294967305, 'ours', '2026-03-02', '2026-03-02', '9', 'APART-1', 15.00, 'EUR', NULL, NULL, '366a1fe1f0b4', 3, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(10, 34, 4294967304, 'ours', '2026-03-02', '2026-03-02', '8', 'LATE-1', 80.00, 'EUR', NULL, NULL, '08aabd38c3fe', NULL, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(10, 17, 17179869189, 'theirs', '2026-03-03', '2026-03-03', NULL, 'CANCELLED-1', 13.00, 'EUR', NULL, NULL, 'eb951b174009', NULL, 'only_theirs', false, false, true, 0, NULL, NULL, NULL),
	(10, 16, 17179869187, 'theirs', '2026-03-03', '2026-03-03', NULL, 'TWICE-1', 11.00, 'EUR', NULL, NULL, '75c747d5fb63', NULL, 'duplicate', false, true, false, 0, NULL, NULL, NULL),
	(11, 60, 4294967305, 'ours', '2026-03-02', '2026-03-02', '9', 'APART-1', 15.00, 'EUR', NULL, NULL, '366a1fe1f0b4', 3, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(10, 41, 21474836481, 'ours', '2026-03-04', '2026-03-04', '13', 'CORRECTED-1', 14.00, 'EUR', NULL, NULL, '9cb9a223087b', NULL, 'amount_differs', false, false, false, 1, '{c059c479a254,c059c479a254}', NULL, NULL),
	(10, 41, 25769803778, 'theirs', '2026-03-04', '2026-03-04', NULL, 'CORRECTED-1', 41.00, 'EUR', NULL, NULL, 'c059c479a254', NULL, 'amount_differs', false, false, false, 1, '{9cb9a223087b,9cb9a223087b}', NULL, NULL),
	(10, 53, 12884901890, 'ours', '2026-03-03', '2026-03-03', '11', 'DOLLARS-1', 12.00, 'EUR', NULL, NULL, '67fe2b74140a', NULL, 'currency_differs', false, false, false, 1, '{e6ea61d1cd27,e6ea61d1cd27}', NULL, NULL),
	(10, 53, 17179869188, 'theirs', '2026-03-03', '2026-03-03', NULL, 'DOLLARS-1', 12.00, 'USD', NULL, NULL, 'e6ea61d1cd27', NULL, 'currency_differs', false, false, false, 1, '{67fe2b74140a,67fe2b74140a}', NULL, NULL),
	(11, 34, 4294967304, 'ours', '2026-03-02', '2026-03-02', '8', 'LATE-1', 80.00, 'EUR', NULL, NULL, '08aabd38c3fe', NULL, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(12, 60, 8589934600, 'theirs', '2026-03-02', '2026-03-02', NULL, 'APART-1', 15.00, 'EUR', NULL, NULL, 'd6aff9032ca5', 3, 'only_theirs', false, false, false, 0, NULL, NULL, NULL),
	(12, 60, 4294967305, 'ours', '2026-03-02', '2026-03-02', '9', 'APART-1', 15.00, 'EUR', NULL, NULL, '366a1fe1f0b4', 3, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(11, 53, 12884901890, 'ours', '2026-03-03', '2026-03-03', '11', 'DOLLARS-1', 12.00, 'EUR', NULL, NULL, '67fe2b74140a', NULL, 'currency_differs', false, false, false, 1, '{e6ea61d1cd27,e6ea61d1cd27}', NULL, NULL),
	(11, 53, 17179869188, 'theirs', '2026-03-03', '2026-03-03', NULL, 'DOLLARS-1', 12.00, 'USD', NULL, NULL, 'e6ea61d1cd27', NULL, 'currency_differs', false, false, false, 1, '{67fe2b74140a,67fe2b74140a}', NULL, NULL),
	(11, 42, 42949672963, 'theirs', '2026-03-04', '2026-03-04', NULL, 'EDITED-1', 16.00, 'EUR', NULL, NULL, '73056fa0337e', NULL, 'amount_differs', false, false, false, 1, '{9de125276bd9,9de125276bd9}', NULL, NULL),
	(11, 42, 38654705666, 'ours', '2026-03-04', '2026-03-04', '14', 'EDITED-1', 16.50, 'EUR', NULL, NULL, '9de125276bd9', NULL, 'amount_differs', false, false, false, 1, '{73056fa0337e,73056fa0337e}', NULL, NULL),
	(12, 17, 17179869189, 'theirs', '2026-03-03', '2026-03-03', NULL, 'CANCELLED-1', 13.00, 'EUR', NULL, NULL, 'eb951b174009', NULL, 'only_theirs', false, false, true, 0, NULL, NULL, NULL),
	(12, 16, 17179869187, 'theirs', '2026-03-03', '2026-03-03', NULL, 'TWICE-1', 11.00, 'EUR', NULL, NULL, '75c747d5fb63', NULL, 'duplicate', false, true, false, 0, NULL, NULL, NULL),
	(12, 34, 4294967304, 'ours', '2026-03-02', '2026-03-02', '8', 'LATE-1', 80.00, 'EUR', NULL, NULL, '08aabd38c3fe', NULL, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(13, 13, 17179869190, 'theirs', '2026-03-03', '2026-03-03', NULL, 'FEE-2', -6.00, 'EUR', 'Card fee', NULL, '2c13b374149e', NULL, 'only_theirs', false, false, false, 0, NULL, NULL, NULL),
	(12, 53, 12884901890, 'ours', '2026-03-03', '2026-03-03', '11', 'DOLLARS-1', 12.00, 'EUR', NULL, NULL, '67fe2b74140a', NULL, 'currency_differs', false, false, false, 1, '{e6ea61d1cd27,e6ea61d1cd27}', NULL, NULL),
	(13, 12, 47244640258, 'ours', '2026-03-06', '2026-03-06', '17', 'TRANSIT-1', 19.00, 'EUR', NULL, NULL, 'b74a641f38d3', NULL, 'only_ours', true, false, false, 0, NULL, NULL, NULL),
	(12, 53, 17179869188, 'theirs', '2026-03-03', '2026-03-03', NULL, 'DOLLARS-1', 12.00, 'USD', NULL, NULL, 'e6ea61d1cd27', NULL, 'currency_differs', false, false, false, 1, '{67fe2b74140a,67fe2b74140a}', NULL, NULL),
	(12, 42, 42949672963, 'theirs', '2026-03-04', '2026-03-04', NULL, 'EDITED-1', 16.00, 'EUR', NULL, NULL, '73056fa0337e', NULL, 'amount_differs', false, false, false, 1, '{9de125276bd9,9de125276bd9}', NULL, NULL),
	(12, 42, 38654705666, 'ours', '2026-03-04', '2026-03-04', '14', 'EDITED-1', 16.50, 'EUR', NULL, NULL, '9de125276bd9', NULL, 'amount_differs', false, false, false, 1, '{73056fa0337e,73056fa0337e}', NULL, NULL),
	(12, 13, 17179869190, 'theirs', '2026-03-03', '2026-03-03', NULL, 'FEE-2', -6.00, 'EUR', 'Card fee', NULL, '2c13b374149e', NULL, 'only_theirs', false, false, false, 0, NULL, '2026-03-05', NULL),
	(13, 17, 17179869189, 'theirs', '2026-03-03', '2026-03-03', NULL, 'CANCELLED-1', 13.00, 'EUR', NULL, NULL, 'eb951b174009', NULL, 'only_theirs', false, false, true, 0, NULL, NULL, NULL),
	(13, 16, 17179869187, 'theirs', '2026-03-03', '2026-03-03', NULL, 'TWICE-1', 11.00, 'EUR', NULL, NULL, '75c747d5fb63', NULL, 'duplicate', false, true, false, 0, NULL, NULL, NULL),
	(13, 34, 4294967304, 'ours', '2026-03-02', '2026-03-02', '8', 'LATE-1', 80.00, 'EUR', NULL, NULL, '08aabd38c3fe', NULL, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(13, 60, 8589934600, 'theirs', '2026-03-02', '2026-03-02', NULL, 'APART-1', 15.00, 'EUR', NULL, NULL, 'd6aff9032ca5', 3, 'only_theirs', false, false, false, 0, NULL, NULL, NULL),
	(13, 60, 4294967305, 'ours', '2026-03-02', '2026-03-02', '9', 'APART-1', 15.00, 'EUR', NULL, NULL, '366a1fe1f0b4', 3, 'only_ours', false, false, false, 0, NULL, NULL, NULL),
	(13, 42, 42949672963, 'theirs', '2026-03-04', '2026-03-04', NULL, 'EDITED-1', 16.00, 'EUR', NULL, NULL, '73056fa0337e', NULL, 'amount_differs', false, false, false, 1, '{9de125276bd9,9de125276bd9}', NULL, NULL),
	(13, 42, 38654705666, 'ours', '2026-03-04', '2026-03-04', '14', 'EDITED-1', 16.50, 'EUR', NULL, NULL, '9de125276bd9', NULL, 'amount_differs', false, false, false, 1, '{73056fa0337e,73056fa0337e}', NULL, NULL),
	(13, 53, 12884901890, 'ours', '2026-03-03', '2026-03-03', '11', 'DOLLARS-1', 12.00, 'EUR', NULL, NULL, '67fe2b74140a', NULL, 'currency_differs', false, false, false, 1, '{e6ea61d1cd27,e6ea61d1cd27}', NULL, NULL),
	(13, 53, 17179869188, 'theirs', '2026-03-03', '2026-03-03', NULL, 'DOLLARS-1', 12.00, 'USD', NULL, NULL, 'e6ea61d1cd27', NULL, 'currency_differs', false, false, false, 1, '{67fe2b74140a,67fe2b74140a}', NULL, NULL);

INSERT INTO daybreak.row_blocks VALUES
	(1, 54, 'EUR', 1, 20.00, '{2}', '{NEAR-1}', '{20.00}', '{2}', '{"2026-03-02 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(1, 60, 'EUR', 1, 15.00, '{9}', '{APART-1}', '{15.00}', '{9}', '{"2026-03-02 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(1, 28, 'EUR', 1, 41.00, '{4}', '{PART-1}', '{41.00}', '{4}', '{"2026-03-02 12:00:00+00"}', NULL, NULL, '{"{\"group\": \"PAYOUT-1\"}"}', NULL),
	(1, 34, 'EUR', 1, 80.00, '{8}', '{LATE-1}', '{80.00}', '{8}', '{"2026-03-02 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(1, 13, 'EUR', 1, 52.00, '{5}', '{PART-2}', '{52.00}', '{5}', '{"2026-03-02 12:00:00+00"}', NULL, NULL, '{"{\"group\": \"PAYOUT-1\"}"}', NULL),
	(1, 12, 'EUR', 2, 71.17, '{1,6}', '{EXACT-1,UNNAMED-1}', '{10.00,61.17}', '{1,6}', '{"2026-03-02 12:00:00+00","2026-03-02 12:00:00+00"}', NULL, NULL, '{NULL,NULL}', NULL),
	(1, 25, 'EUR', 1, 30.00, '{3}', '{TEXT-1}', '{30.00}', '{3}', '{"2026-03-02 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(1, 6, 'EUR', 1, 70.00, '{7}', '{SHORT-1}', '{70.00}', '{7}', '{"2026-03-02 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(2, 49, 'EUR', 1, 93.00, '{5}', '{PAYOUT-1}', '{93.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(2, 60, 'EUR', 1, 15.00, '{8}', '{APART-1}', '{15.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(2, 54, 'EUR', 1, 19.99, '{3}', '{NEAR-1}', '{19.99}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(2, 12, 'EUR', 1, 10.00, '{2}', '{EXACT-1}', '{10.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(2, 59, 'EUR', 1, -5.00, '{9}', '{FEE-1}', '{-5.00}', NULL, NULL, '{NULL}', '{"Monthly fee"}', NULL, NULL),
	(2, 6, 'EUR', 1, 65.00, '{7}', '{SHORT-1}', '{65.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(2, 45, 'EUR', 2, 91.17, '{4,6}', '{"",""}', '{30.00,61.17}', NULL, NULL, '{NULL,NULL}', '{"Thanks for TEXT-1",Transfer}', NULL, NULL),
	(3, 53, 'EUR', 1, 12.00, '{2}', '{DOLLARS-1}', '{12.00}', '{11}', '{"2026-03-03 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(3, 16, 'EUR', 1, 11.00, '{1}', '{TWICE-1}', '{11.00}', '{10}', '{"2026-03-03 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(4, 53, 'USD', 1, 12.00, '{4}', '{DOLLARS-1}', '{12.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(4, 16, 'EUR', 2, 22.00, '{2,3}', '{TWICE-1,TWICE-1}', '{11.00,11.00}', NULL, NULL, '{NULL,NULL}', '{NULL,NULL}', NULL, NULL),
	(4, 17, 'EUR', 1, 13.00, '{5}', '{CANCELLED-1}', '{13.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(4, 13, 'EUR', 1, -6.00, '{6}', '{FEE-2}', '{-6.00}', NULL, NULL, '{NULL}', '{"Card fee"}', NULL, NULL),
	(5, 42, 'EUR', 1, 16.00, '{2}', '{EDITED-1}', '{16.00}', '{14}', '{"2026-03-04 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(5, 41, 'EUR', 1, 14.00, '{1}', '{CORRECTED-1}', '{14.00}', '{13}', '{"2026-03-04 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(6, 41, 'EUR', 1, 41.00, '{2}', '{CORRECTED-1}', '{41.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(6, 42, 'EUR', 1, 16.00, '{3}', '{EDITED-1}', '{16.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(7, 26, 'EUR', 1, 17.00, '{1}', '{EXACT-2}', '{17.00}', '{15}', '{"2026-03-05 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(8, 26, 'EUR', 1, 17.00, '{2}', '{EXACT-2}', '{17.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(9, 42, 'EUR', 1, 16.50, '{2}', '{EDITED-1}', '{16.50}', '{14}', '{"2026-03-04 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(9, 41, 'EUR', 1, 14.00, '{1}', '{CORRECTED-1}', '{14.00}', '{13}', '{"2026-03-04 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(10, 41, 'EUR', 1, 14.00, '{2}', '{CORRECTED-1}', '{14.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(10, 42, 'EUR', 1, 16.00, '{3}', '{EDITED-1}', '{16.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(11, 12, 'EUR', 1, 19.00, '{2}', '{TRANSIT-1}', '{19.00}', '{17}', '{"2026-03-06 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(11, 63, 'EUR', 1, 18.00, '{1}', '{EXACT-3}', '{18.00}', '{16}', '{"2026-03-06 12:00:00+00"}', NULL, NULL, '{NULL}', NULL),
	(12, 63, 'EUR', 1, 18.00, '{2}', '{EXACT-3}', '{18.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(13, 4, 'EUR', 1, 3.00, '{4}', '{C}', '{3.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(13, 25, 'EUR', 1, 2.00, '{3}', '{B}', '{2.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(13, 46, 'EUR', 1, 1.00, '{2}', '{A}', '{1.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(14, 54, 'EUR', 1, 4.00, '{4}', '{D}', '{4.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(14, 25, 'EUR', 1, 2.00, '{3}', '{B}', '{2.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL),
	(14, 46, 'EUR', 1, 1.00, '{2}', '{A}', '{1.00}', NULL, NULL, '{NULL}', '{NULL}', NULL, NULL);

INSERT INTO daybreak.runs OVERRIDING SYSTEM VALUE VALUES
	(7, 21, '2026-03-02', 1, 'finished', '05510ab895303e1f57c1d3b484064b51', '{"stamps": {"inputs/settlement-2026-03-02.csv": "203:1798701800979.433:1798701800979.433"}}', NULL, NULL, '{"runId": "01a2cafc-15d3-77b8-ab08-9b939ac4720d", "workflowId": "shop/settlement/2026-03-02..2026-03-03"}', 'ef6cc6ace281b200fb29c13f91b61922', '2026-12-31 07:24:08.462174+00', '2026-12-31 07:24:09.14989+00', '{"job": "settlement", "date": "2026-03-02", "ours": {"rows": 9, "totals": {"EUR": "379.17"}}, "files": [{"name": "inputs/settlement-2026-03-02.csv", "side": "theirs", "sha256": "76839ec417cf9e3cb2d7d35cee7eb2ed9aa4b3fcfed8da98fee39d5a4f55bf20"}], "breaks": {"duplicate": 0, "only_ours": 0, "only_theirs": 0, "amount_differs": 1, "currency_differs": 0}, "theirs": {"rows": 8, "totals": {"EUR": "289.16"}}, "changes": null, "matched": 6, "pending": 4, "absorbed": {"EUR": "-0.01"}, "rejected": 0, "reopened": 0, "repeated": 0, "revision": 1, "matchedBy": {"group": 2, "reference": 3, "reference-in-text": 1}, "newBreaks": 1, "notBooked": 0, "openTotals": {"ours": {"EUR": "211.17"}, "theirs": {"EUR": "121.17"}}, "writtenOff": 0, "corrections": {"added": 0, "withdrawn": 0}, "provisional": false, "forCancelled": 0, "missingFiles": [], "matchedTotals": {"EUR": "168.00"}, "lapsedDecisions": []}', NULL),
	(1, 1, '2026-03-03T03:00', 1, 'finished', '', '{"to": "2026-03-03T02:00:00.000Z", "date": "2026-03-03", "from": "2026-03-02T02:00:00.000Z"}', '2026-03-02 02:00:00+00', '2026-03-03 02:00:00+00', '{"runId": "01a2cafb-9c38-72b5-aa53-32b2d33f64b7", "workflowId": "shop/fees/2026-03-03T03:00"}', '5b6900d1a6c3f24d034ec7902836842f', '2026-12-31 07:23:38.050257+00', '2026-12-31 07:23:38.853594+00', '{"job": "fees", "key": "2026-03-03T03:00", "read": 12, "steps": [{"read": 12, "step": "fees", "skipped": 0, "written": 12}], "skipped": 0, "written": 12, "revision": 1, "warnings": []}', NULL),
	(19, 12, 'set-aside', 1, 'finished', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafc-b4a7-75b8-9e63-f06d23bdd9fe", "workflowId": "shop/interest/set-aside"}', 'af9f58d55efa5e998fe8a34f5d1153a5', '2026-12-31 07:24:49.060772+00', '2026-12-31 07:24:49.879028+00', '{"job": "interest", "key": "set-aside", "read": 24, "steps": [{"read": 24, "step": "interest", "skipped": 2, "written": 22}], "skipped": 2, "written": 22, "revision": 1, "warnings": []}', NULL),
	(2, 1, '2026-03-04T03:00', 1, 'failed', '', '{"to": "2026-03-04T02:00:00.000Z", "date": "2026-03-04", "from": "2026-03-03T02:00:00.000Z"}', '2026-03-03 02:00:00+00', '2026-03-04 02:00:00+00', '{"runId": "01a2cafb-b087-7ec9-92e4-117484c1b66a", "workflowId": "shop/fees/2026-03-04T03:00"}', '5b6900d1a6c3f24d034ec7902836842f', '2026-12-31 07:23:42.673537+00', '2026-12-31 07:23:43.380628+00', NULL, 'The ledger is locked'),
	(4, 6, '2026-10-01T03:00', 1, 'finished', '', '{"to": "2026-10-01T01:00:00.000Z", "date": "2026-10-01", "from": "2026-09-01T01:00:00.000Z"}', '2026-09-01 01:00:00+00', '2026-10-01 01:00:00+00', '{"runId": "01a2cafb-ef2b-770a-8d44-a8cc2e10e094", "workflowId": "shop/billing/2026-10-01T03:00"}', NULL, '2026-12-31 07:23:58.617182+00', '2026-12-31 07:23:59.314873+00', '{"job": "billing", "key": "2026-10-01T03:00", "read": 24, "steps": [{"read": 24, "step": "billing", "skipped": 0, "written": 24}], "skipped": 0, "written": 24, "revision": 1, "warnings": []}', NULL),
	(5, 6, '2026-11-01T03:00', 1, 'finished', '', '{"to": "2026-11-01T02:00:00.000Z", "date": "2026-11-01", "from": "2026-10-01T01:00:00.000Z"}', '2026-10-01 01:00:00+00', '2026-11-01 02:00:00+00', '{"runId": "01a2cafb-f710-78b5-a34e-4747eb299a5e", "workflowId": "shop/billing/2026-11-01T03:00"}', NULL, '2026-12-31 07:24:00.699995+00', '2026-12-31 07:24:01.154636+00', '{"job": "billing", "key": "2026-11-01T03:00", "read": 24, "steps": [{"read": 24, "step": "billing", "skipped": 0, "written": 24}], "skipped": 0, "written": 24, "revision": 1, "warnings": []}', NULL),
	(6, 6, '2026-12-01T03:00', 1, 'finished', '', '{"to": "2026-12-01T02:00:00.000Z", "date": "2026-12-01", "from": "2026-11-01T02:00:00.000Z"}', '2026-11-01 02:00:00+00', '2026-12-01 02:00:00+00', '{"runId": "01a2cafb-feb5-7061-a2e5-40bcbfda2ec0", "workflowId": "shop/billing/2026-12-01T03:00"}', NULL, '2026-12-31 07:24:02.787741+00', '2026-12-31 07:24:03.451653+00', '{"job": "billing", "key": "2026-12-01T03:00", "read": 24, "steps": [{"read": 24, "step": "billing", "skipped": 0, "written": 24}], "skipped": 0, "written": 24, "revision": 1, "warnings": []}', NULL),
	(22, 14, 'half-staged', 1, 'failed', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafc-fa89-7431-9135-f7ecbd1a51ca", "workflowId": "shop/roster/half-staged"}', '14e2d712b932c94f30d01c690ae38ddf', '2026-12-31 07:25:06.959791+00', '2026-12-31 07:25:08.083679+00', NULL, 'The ledger is locked'),
	(24, 18, 'first', 1, 'finished', '', '{"to": "2026-12-31T07:25:13.846Z", "date": "2026-12-31", "from": "2026-12-31T07:25:13.846Z"}', NULL, NULL, '{"runId": "01a2cafd-191e-7d43-94df-24b4250c181f", "workflowId": "shop/backup/first"}', 'c2e949040222154d8c2b56bd5950d59d', '2026-12-31 07:25:14.796681+00', '2026-12-31 07:25:15.175201+00', '{"job": "backup", "key": "first", "read": 0, "steps": [{"read": 0, "step": "backup", "skipped": 0, "written": 0}], "skipped": 0, "written": 0, "revision": 1, "warnings": []}', NULL),
	(3, 9, 'watch', 1, 'running', '', NULL, NULL, NULL, '{"runId": "01a2cafb-cc34-79ee-a0eb-a8f8f1ea55ed", "workflowId": "shop/coupons/wake-2026-12-31T07:23:48Z"}', NULL, '2026-12-31 07:23:48.762463+00', NULL, NULL, NULL),
	(26, 19, '2026-02-28', 1, 'failed', '', '{"to": "2026-02-28T23:00:00.000Z", "date": "2026-02-28", "from": "2026-02-27T23:00:00.000Z"}', '2026-02-27 23:00:00+00', '2026-02-28 23:00:00+00', '{"runId": "01a2cafd-318b-74f9-8329-5ba64b9db005", "workflowId": "shop/monthEnd/2026-02-28"}', '18c1dc6f03a84cc8e3253c6190ce3ed9', '2026-12-31 07:25:21.016115+00', '2026-12-31 07:25:21.797127+00', NULL, 'The ledger is locked'),
	(28, 13, 'queued', 1, 'running', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafd-4dc7-7ab4-b407-41fd76a30498", "workflowId": "shop/mail/queued"}', '1e11cf02aca79e1da9b8d731731379b6', '2026-12-31 07:25:28.274615+00', NULL, NULL, NULL),
	(8, 21, '2026-03-03', 1, 'finished', '100c432b3a792ef13e25e3d7ed07cb3d', '{"stamps": {"inputs/settlement-2026-03-03.csv": "138:1798701800978.2705:1798701800978.2705"}}', NULL, NULL, '{"runId": "01a2cafc-15d3-77b8-ab08-9b939ac4720d", "workflowId": "shop/settlement/2026-03-02..2026-03-03"}', 'ef6cc6ace281b200fb29c13f91b61922', '2026-12-31 07:24:09.407206+00', '2026-12-31 07:24:10.056341+00', '{"job": "settlement", "date": "2026-03-03", "ours": {"rows": 2, "totals": {"EUR": "23.00"}}, "files": [{"name": "inputs/settlement-2026-03-03.csv", "side": "theirs", "sha256": "3681ad2a992a2a9fd38ea1ae24dcf5229cb7489a37a0f96d3e23e6cad0f8d968"}], "breaks": {"duplicate": 1, "only_ours": 2, "only_theirs": 2, "amount_differs": 0, "currency_differs": 1}, "theirs": {"rows": 5, "totals": {"EUR": "29.00", "USD": "12.00"}}, "changes": null, "matched": 3, "pending": 0, "absorbed": {"EUR": "-5.00"}, "rejected": 0, "reopened": 2, "repeated": 0, "revision": 1, "matchedBy": {"manual": 1, "reference": 1, "amount-and-date": 1}, "newBreaks": 5, "notBooked": 0, "openTotals": {"ours": {"EUR": "107.00"}, "theirs": {"EUR": "39.00", "USD": "12.00"}}, "writtenOff": 2, "corrections": {"added": 0, "withdrawn": 0}, "provisional": false, "forCancelled": 1, "missingFiles": [], "matchedTotals": {"EUR": "142.17"}, "lapsedDecisions": []}', NULL),
	(10, 21, '2026-03-05', 1, 'finished', '96e87591914b5f8bd360c27934cf86cd', '{"stamps": {"inputs/settlement-2026-03-05.csv": "75:1798701800979.691:1798701800979.691"}}', NULL, NULL, '{"runId": "01a2cafc-4538-7eee-8690-54d614d2bd74", "workflowId": "shop/settlement/2026-03-04..2026-03-05"}', 'ef6cc6ace281b200fb29c13f91b61922', '2026-12-31 07:24:21.452502+00', '2026-12-31 07:24:21.932192+00', '{"job": "settlement", "date": "2026-03-05", "ours": {"rows": 1, "totals": {"EUR": "17.00"}}, "files": [{"name": "inputs/settlement-2026-03-05.csv", "side": "theirs", "sha256": "7c94e725e3177b8c74cecca13610d9910e9aa80af9e3f34124334fb45cffdbd1"}], "breaks": {"duplicate": 1, "only_ours": 2, "only_theirs": 3, "amount_differs": 1, "currency_differs": 1}, "theirs": {"rows": 1, "totals": {"EUR": "17.00"}}, "changes": null, "matched": 1, "pending": 0, "absorbed": {}, "rejected": 1, "reopened": 1, "repeated": 0, "revision": 1, "matchedBy": {"reference": 1}, "newBreaks": 0, "notBooked": 0, "openTotals": {"ours": {"EUR": "121.00"}, "theirs": {"EUR": "74.00", "USD": "12.00"}}, "writtenOff": 0, "corrections": {"added": 0, "withdrawn": 0}, "provisional": false, "forCancelled": 1, "missingFiles": [], "matchedTotals": {"EUR": "17.00"}, "lapsedDecisions": []}', NULL),
	(9, 21, '2026-03-04', 1, 'finished', 'e4b79ccf1e45e83e5c16603f2d2a75e7', '{"stamps": {"inputs/settlement-2026-03-04.csv": "74:1798701858082.7424:1798701858082.7424"}}', NULL, NULL, '{"runId": "01a2cafc-4538-7eee-8690-54d614d2bd74", "workflowId": "shop/settlement/2026-03-04..2026-03-05"}', 'ef6cc6ace281b200fb29c13f91b61922', '2026-12-31 07:24:20.607966+00', '2026-12-31 07:24:21.224451+00', '{"job": "settlement", "date": "2026-03-04", "ours": {"rows": 2, "totals": {"EUR": "30.00"}}, "files": [{"name": "inputs/settlement-2026-03-04.csv", "side": "theirs", "sha256": "fc2b5ee63452f7f2d6c4b6cec20bac40e5395d1d9102479794aa0aa2ac8e9ef4"}], "breaks": {"duplicate": 1, "only_ours": 2, "only_theirs": 2, "amount_differs": 1, "currency_differs": 1}, "theirs": {"rows": 2, "totals": {"EUR": "57.00"}}, "changes": null, "matched": 1, "pending": 0, "absorbed": {}, "rejected": 0, "reopened": 0, "repeated": 0, "revision": 1, "matchedBy": {"reference": 1}, "newBreaks": 1, "notBooked": 0, "openTotals": {"ours": {"EUR": "121.00"}, "theirs": {"EUR": "80.00", "USD": "12.00"}}, "writtenOff": 0, "corrections": {"added": 0, "withdrawn": 0}, "provisional": false, "forCancelled": 1, "missingFiles": [], "matchedTotals": {"EUR": "16.00"}, "lapsedDecisions": []}', NULL),
	(30, 9, '2026-12-31T07:25:30.729Z', 1, 'running', '', NULL, NULL, NULL, '{"runId": "01a2cafd-58e9-7b82-8d83-d6648574c13e", "workflowId": "shop/coupons/sweep:now"}', 'cc3d95e5a9543103a60cf156a05c6bdb', '2026-12-31 07:25:31.307596+00', NULL, NULL, NULL),
	(20, 12, 'retried', 1, 'finished', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z", "retries": 1}', NULL, NULL, '{"runId": "01a2cafc-d64a-7365-9c32-fe514206d562", "workflowId": "shop/interest/retry"}', 'af9f58d55efa5e998fe8a34f5d1153a5', '2026-12-31 07:24:53.359853+00', '2026-12-31 07:24:58.754599+00', '{"job": "interest", "key": "retried", "read": 24, "steps": [{"read": 24, "step": "interest", "skipped": 1, "written": 23}], "skipped": 1, "written": 23, "revision": 1, "warnings": []}', NULL),
	(23, 15, 'march', 1, 'failed', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafd-0b24-77ae-b6e6-d6a317ab63c3", "workflowId": "shop/signUps/march"}', '06f77874ab6e93334ca416bc6f37f7d9', '2026-12-31 07:25:11.220358+00', '2026-12-31 07:25:11.977201+00', NULL, 'The ledger is locked'),
	(25, 18, 'second', 1, 'failed', '', '{"to": "2026-12-31T07:25:16.916Z", "date": "2026-12-31", "from": "2026-12-31T07:25:16.916Z"}', NULL, NULL, '{"runId": "01a2cafd-2521-7a62-9e53-fd55b9d86668", "workflowId": "shop/backup/second"}', 'c2e949040222154d8c2b56bd5950d59d', '2026-12-31 07:25:17.893415+00', '2026-12-31 07:25:18.312904+00', NULL, 'The ledger is locked'),
	(27, 11, 'killed', 1, 'running', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafd-405c-754b-9947-28ee8d3a6308", "workflowId": "shop/points/killed"}', '221c6714e5104c48915e6e0c8bee4d61', '2026-12-31 07:25:24.8971+00', NULL, NULL, NULL),
	(11, 21, '2026-03-04', 2, 'finished', '1d0a4767332ae287d72f4e84c79a44f1', '{"stamps": {"inputs/settlement-2026-03-04.csv": "74:1798701863546.7424:1798701863546.7424"}}', NULL, NULL, '{"runId": "01a2cafc-5a62-7c42-85b9-12a51ff3e0a3", "workflowId": "shop/settlement/2026-03-06"}', 'ef6cc6ace281b200fb29c13f91b61922', '2026-12-31 07:24:26.095975+00', '2026-12-31 07:24:27.001725+00', '{"job": "settlement", "date": "2026-03-04", "ours": {"rows": 2, "totals": {"EUR": "30.50"}}, "files": [{"name": "inputs/settlement-2026-03-04.csv", "side": "theirs", "sha256": "8fcdc918c33e824cc690e29c51e2904a65364ee7f308e1a0969232ce3c12fada"}], "breaks": {"duplicate": 1, "only_ours": 2, "only_theirs": 2, "amount_differs": 1, "currency_differs": 1}, "theirs": {"rows": 2, "totals": {"EUR": "30.00"}}, "changes": {"causes": ["payments was copied again", "inputs/settlement-2026-03-04.csv changed"], "figures": [{"after": "30.50", "before": "30.00", "figure": "ours.totals.EUR"}, {"after": "30.00", "before": "57.00", "figure": "theirs.totals.EUR"}], "breaksOpened": 1, "breaksCleared": 1}, "matched": 1, "pending": 0, "absorbed": {}, "rejected": 0, "reopened": 0, "repeated": 0, "revision": 2, "matchedBy": {"reference": 1}, "newBreaks": 1, "notBooked": 0, "openTotals": {"ours": {"EUR": "123.50"}, "theirs": {"EUR": "55.00", "USD": "12.00"}}, "writtenOff": 0, "corrections": {"added": 0, "withdrawn": 0}, "provisional": false, "forCancelled": 1, "missingFiles": [], "matchedTotals": {"EUR": "14.00"}, "lapsedDecisions": []}', NULL),
	(14, 22, '2026-03-02', 1, 'failed', '0e9b1edf2bf0c06554422fdee141cadc', '{"stamps": {"inputs/bank-2026-03-02.csv": "59:1798701800978.105:1798701800978.105", "inputs/books-2026-03-02.csv": "59:1798701800977.8599:1798701800977.8599"}}', NULL, NULL, '{"runId": "01a2cafc-6f53-7a75-aa3e-aa17dba0514e", "workflowId": "shop/bank/2026-03-02"}', '58518fd6f637f431c6cc3fd6362bc5eb', '2026-12-31 07:24:31.467556+00', '2026-12-31 07:24:32.309115+00', NULL, 'The disk is full'),
	(12, 21, '2026-03-05', 2, 'finished', '35c16ca860fd7934912008e0fbbf95ad', '{"stamps": {"inputs/settlement-2026-03-05.csv": "75:1798701800979.691:1798701800979.691"}}', NULL, NULL, '{"runId": "01a2cafc-5a62-7c42-85b9-12a51ff3e0a3", "workflowId": "shop/settlement/2026-03-06"}', 'ef6cc6ace281b200fb29c13f91b61922', '2026-12-31 07:24:27.262529+00', '2026-12-31 07:24:27.762666+00', '{"job": "settlement", "date": "2026-03-05", "ours": {"rows": 1, "totals": {"EUR": "17.00"}}, "files": [{"name": "inputs/settlement-2026-03-05.csv", "side": "theirs", "sha256": "7c94e725e3177b8c74cecca13610d9910e9aa80af9e3f34124334fb45cffdbd1"}], "breaks": {"duplicate": 1, "only_ours": 2, "only_theirs": 3, "amount_differs": 1, "currency_differs": 1}, "theirs": {"rows": 1, "totals": {"EUR": "17.00"}}, "changes": {"causes": ["an earlier day changed"], "figures": [], "breaksOpened": 1, "breaksCleared": 1}, "matched": 1, "pending": 0, "absorbed": {}, "rejected": 1, "reopened": 1, "repeated": 0, "revision": 2, "matchedBy": {"reference": 1}, "newBreaks": 1, "notBooked": 0, "openTotals": {"ours": {"EUR": "123.50"}, "theirs": {"EUR": "49.00", "USD": "12.00"}}, "writtenOff": 0, "corrections": {"added": 0, "withdrawn": 0}, "provisional": false, "forCancelled": 1, "missingFiles": [], "matchedTotals": {"EUR": "17.00"}, "lapsedDecisions": []}', NULL),
	(13, 21, '2026-03-06', 1, 'finished', 'ce396e6d4e6615e752cdeb447a0d54ab', '{"stamps": {"inputs/settlement-2026-03-06.csv": "50:1798701800979.821:1798701800979.821"}}', NULL, NULL, '{"runId": "01a2cafc-5a62-7c42-85b9-12a51ff3e0a3", "workflowId": "shop/settlement/2026-03-06"}', 'ef6cc6ace281b200fb29c13f91b61922', '2026-12-31 07:24:28.048259+00', '2026-12-31 07:24:28.588664+00', '{"job": "settlement", "date": "2026-03-06", "ours": {"rows": 2, "totals": {"EUR": "37.00"}}, "files": [{"name": "inputs/settlement-2026-03-06.csv", "side": "theirs", "sha256": "370db125f1e0ad2ee542c560040a6180312c9c3c46a8cd611573d3214632ea08"}], "breaks": {"duplicate": 1, "only_ours": 2, "only_theirs": 3, "amount_differs": 1, "currency_differs": 1}, "theirs": {"rows": 1, "totals": {"EUR": "18.00"}}, "changes": null, "matched": 1, "pending": 1, "absorbed": {}, "rejected": 0, "reopened": 0, "repeated": 0, "revision": 1, "matchedBy": {"reference": 1}, "newBreaks": 0, "notBooked": 0, "openTotals": {"ours": {"EUR": "142.50"}, "theirs": {"EUR": "49.00", "USD": "12.00"}}, "writtenOff": 0, "corrections": {"added": 0, "withdrawn": 0}, "provisional": false, "forCancelled": 1, "missingFiles": [], "matchedTotals": {"EUR": "18.00"}, "lapsedDecisions": []}', NULL),
	(17, 10, 'spring', 1, 'finished', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafc-9b17-7eae-902c-6e57b62bfe5d", "workflowId": "shop/bonus/spring"}', '7d0322bd2a2c9df7155bb81796dec448', '2026-12-31 07:24:42.545161+00', '2026-12-31 07:24:43.027251+00', '{"job": "bonus", "key": "spring", "read": 24, "steps": [{"read": 24, "step": "bonus", "skipped": 0, "written": 24}], "skipped": 0, "written": 24, "revision": 1, "warnings": []}', NULL),
	(15, 10, '2026-03-01', 1, 'finished', '', '{"to": "2026-03-01T23:00:00.000Z", "date": "2026-03-01", "from": "2026-02-28T23:00:00.000Z"}', '2026-02-28 23:00:00+00', '2026-03-01 23:00:00+00', '{"runId": "01a2cafc-7eef-73a1-9857-074f045eeb60", "workflowId": "shop/bonus/2026-03-01"}', '7d0322bd2a2c9df7155bb81796dec448', '2026-12-31 07:24:35.467581+00', '2026-12-31 07:24:36.295261+00', '{"job": "bonus", "key": "2026-03-01", "read": 24, "steps": [{"read": 24, "step": "bonus", "skipped": 0, "written": 24}], "skipped": 0, "written": 24, "revision": 1, "warnings": []}', NULL),
	(16, 10, '2026-03-02', 1, 'failed', '', '{"to": "2026-03-02T23:00:00.000Z", "date": "2026-03-02", "from": "2026-03-01T23:00:00.000Z"}', '2026-03-01 23:00:00+00', '2026-03-02 23:00:00+00', '{"runId": "01a2cafc-8f06-722e-b40c-53117d53795a", "workflowId": "shop/bonus/2026-03-02"}', '7d0322bd2a2c9df7155bb81796dec448', '2026-12-31 07:24:39.433925+00', '2026-12-31 07:24:39.865648+00', NULL, 'The ledger is locked'),
	(18, 10, 'summer', 1, 'failed', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafc-a807-7e47-9708-9facf6b4c5d2", "workflowId": "shop/bonus/summer"}', '7d0322bd2a2c9df7155bb81796dec448', '2026-12-31 07:24:45.892087+00', '2026-12-31 07:24:46.299606+00', NULL, 'The ledger is locked'),
	(21, 13, 'bounced', 1, 'finished', '', '{"to": "2026-12-30T23:00:00.000Z", "date": "2026-12-30", "from": "2026-12-29T23:00:00.000Z"}', NULL, NULL, '{"runId": "01a2cafc-e645-79ba-b103-1ef41fe32dbe", "workflowId": "shop/mail/bounced"}', '1e11cf02aca79e1da9b8d731731379b6', '2026-12-31 07:25:01.775871+00', '2026-12-31 07:25:04.161087+00', '{"job": "mail", "key": "bounced", "read": 24, "steps": [{"read": 24, "step": "mail", "skipped": 1, "written": 24}], "skipped": 1, "written": 24, "revision": 1, "warnings": []}', NULL);

INSERT INTO daybreak.set_aside OVERRIDING SYSTEM VALUE VALUES
	(2, 40, '3', '“twelve” is not an amount', 'UNREADABLE-1,twelve,EUR,', NULL, NULL, '2026-12-31 07:24:21.63005+00', NULL, NULL),
	(3, 84, '5', 'The account is frozen', NULL, NULL, NULL, '2026-12-31 07:24:49.343706+00', NULL, NULL),
	(4, 84, '17', 'The account is frozen', NULL, NULL, NULL, '2026-12-31 07:24:49.418097+00', NULL, NULL),
	(5, 87, '5', 'The account is frozen', NULL, NULL, NULL, '2026-12-31 07:24:53.75666+00', NULL, '2026-12-31 07:24:58.331859+00'),
	(6, 87, '17', 'The account is frozen', NULL, NULL, NULL, '2026-12-31 07:24:53.839867+00', NULL, NULL),
	(7, 93, '7', 'The account is frozen', NULL, 'a76143561983abca8095d0917c7844a7', '\xff0f6f22026964490e22046e616d6522084d656d62657220377b02', '2026-12-31 07:25:03.958283+00', NULL, NULL),
	(1, 5, '2', 'The account is frozen', NULL, NULL, NULL, '2026-12-31 07:23:55.562189+00', '2026-12-31 07:27:08.637733+00', NULL);

INSERT INTO daybreak.sources OVERRIDING SYSTEM VALUE VALUES
	(14, 14, '2026-03-02', 'theirs', 'inputs/bank-2026-03-02.csv', '9750a765e537504ce04c08cfa00b7264', '{"isZip": false, "stamp": "59:1798701800978.105:1798701800978.105", "isUtf8": true, "sha256": "f16a01571ffa70317001bce519e52c939926ab7d43a3f3ff51d293a1a01109fa", "lineCount": 4}', '{"EUR": "7.00"}', '{"sections": [], "notBooked": 0}', false, NULL),
	(2, 7, '2026-03-02', 'theirs', 'inputs/settlement-2026-03-02.csv', 'c853e7b721210209c83c3acd71103873', '{"isZip": false, "stamp": "203:1798701800979.433:1798701800979.433", "isUtf8": true, "sha256": "76839ec417cf9e3cb2d7d35cee7eb2ed9aa4b3fcfed8da98fee39d5a4f55bf20", "lineCount": 9}', '{"EUR": "289.16"}', '{"sections": [], "notBooked": 0}', false, NULL),
	(1, 7, '2026-03-02', 'ours', 'payments', '83c450d6932021532ecec54db2bed349', NULL, '{"EUR": "379.17"}', NULL, false, '9 -12031928732494263310'),
	(4, 8, '2026-03-03', 'theirs', 'inputs/settlement-2026-03-03.csv', '33ee41cf1fbfaba184db3bbb2b89087b', '{"isZip": false, "stamp": "138:1798701800978.2705:1798701800978.2705", "isUtf8": true, "sha256": "3681ad2a992a2a9fd38ea1ae24dcf5229cb7489a37a0f96d3e23e6cad0f8d968", "lineCount": 6}', '{"EUR": "29.00", "USD": "12.00"}', '{"sections": [], "notBooked": 0}', false, NULL),
	(3, 8, '2026-03-03', 'ours', 'payments', '83c450d6932021532ecec54db2bed349', NULL, '{"EUR": "23.00"}', NULL, false, '2 3843220953764038698'),
	(6, 9, '2026-03-04', 'theirs', 'inputs/settlement-2026-03-04.csv', '91d7bc5e214cd445e48e2e8a05aaa664', '{"isZip": false, "stamp": "74:1798701858082.7424:1798701858082.7424", "isUtf8": true, "sha256": "fc2b5ee63452f7f2d6c4b6cec20bac40e5395d1d9102479794aa0aa2ac8e9ef4", "lineCount": 3}', '{"EUR": "57.00"}', '{"sections": [], "notBooked": 0}', false, NULL),
	(5, 9, '2026-03-04', 'ours', 'payments', '83c450d6932021532ecec54db2bed349', NULL, '{"EUR": "30.00"}', NULL, false, '2 -9319972292259963932'),
	(8, 10, '2026-03-05', 'theirs', 'inputs/settlement-2026-03-05.csv', '42fa4685bebc8ab2faa8dfb7ab8ec066', '{"isZip": false, "stamp": "75:1798701800979.691:1798701800979.691", "isUtf8": true, "sha256": "7c94e725e3177b8c74cecca13610d9910e9aa80af9e3f34124334fb45cffdbd1", "lineCount": 3}', '{"EUR": "17.00"}', '{"sections": [], "notBooked": 0}', false, NULL),
	(10, 11, '2026-03-04', 'theirs', 'inputs/settlement-2026-03-04.csv', '6097171a3bfae2780f2b450df4a25294', '{"isZip": false, "stamp": "74:1798701863546.7424:1798701863546.7424", "isUtf8": true, "sha256": "8fcdc918c33e824cc690e29c51e2904a65364ee7f308e1a0969232ce3c12fada", "lineCount": 3}', '{"EUR": "30.00"}', '{"sections": [], "notBooked": 0}', false, NULL),
	(9, 11, '2026-03-04', 'ours', 'payments', '83c450d6932021532ecec54db2bed349', NULL, '{"EUR": "30.50"}', NULL, false, '2 -17013087164428133509'),
	(7, 10, '2026-03-05', 'ours', 'payments', '83c450d6932021532ecec54db2bed349', NULL, '{"EUR": "17.00"}', NULL, false, '1 -2289016537020826078'),
	(11, 13, '2026-03-06', 'ours', 'payments', '83c450d6932021532ecec54db2bed349', NULL, '{"EUR": "37.00"}', NULL, false, NULL),
	(12, 13, '2026-03-06', 'theirs', 'inputs/settlement-2026-03-06.csv', 'c4eee03d69d2b356370e1cbdf4dc10bf', '{"isZip": false, "stamp": "50:1798701800979.821:1798701800979.821", "isUtf8": true, "sha256": "370db125f1e0ad2ee542c560040a6180312c9c3c46a8cd611573d3214632ea08", "lineCount": 2}', '{"EUR": "18.00"}', '{"sections": [], "notBooked": 0}', false, NULL),
	(13, 14, '2026-03-02', 'ours', 'inputs/books-2026-03-02.csv', '5a9cbaec1535b07271dd0f4562068dec', '{"isZip": false, "stamp": "59:1798701800977.8599:1798701800977.8599", "isUtf8": true, "sha256": "a2baf4e89db02f8fe602c9263fad180b9cfea575b365abf535be9bdc7d5a4f71", "lineCount": 4}', '{"EUR": "6.00"}', '{"sections": [], "notBooked": 0}', false, NULL);

INSERT INTO public.coupons VALUES
	(2, 'active', '2026-03-01 00:00:00+00', 0),
	(3, 'used', '2026-03-01 00:00:00+00', 0),
	(4, 'active', '2999-01-01 00:00:00+00', 0),
	(1, 'expired', '2026-03-01 00:00:00+00', 1),
	(5, 'expired', '2026-03-02 00:00:00+00', 1);

INSERT INTO public.handled VALUES
	('fees', '2026-03-03T03:00', 1),
	('fees', '2026-03-03T03:00', 2),
	('fees', '2026-03-03T03:00', 3),
	('fees', '2026-03-03T03:00', 4),
	('fees', '2026-03-03T03:00', 5),
	('fees', '2026-03-03T03:00', 6),
	('fees', '2026-03-03T03:00', 7),
	('fees', '2026-03-03T03:00', 8),
	('fees', '2026-03-03T03:00', 9),
	('fees', '2026-03-03T03:00', 10),
	('fees', '2026-03-03T03:00', 11),
	('fees', '2026-03-03T03:00', 12),
	('fees', '2026-03-04T03:00', 13),
	('fees', '2026-03-04T03:00', 14),
	('fees', '2026-03-04T03:00', 15),
	('fees', '2026-03-04T03:00', 16),
	('billing', '2026-10-01T03:00', 1),
	('billing', '2026-10-01T03:00', 2),
	('billing', '2026-10-01T03:00', 3),
	('billing', '2026-10-01T03:00', 4),
	('billing', '2026-10-01T03:00', 5),
	('billing', '2026-10-01T03:00', 6),
	('billing', '2026-10-01T03:00', 7),
	('billing', '2026-10-01T03:00', 8),
	('billing', '2026-10-01T03:00', 9),
	('billing', '2026-10-01T03:00', 10),
	('billing', '2026-10-01T03:00', 11),
	('billing', '2026-10-01T03:00', 12),
	('billing', '2026-10-01T03:00', 13),
	('billing', '2026-10-01T03:00', 14),
	('billing', '2026-10-01T03:00', 15),
	('billing', '2026-10-01T03:00', 16),
	('billing', '2026-10-01T03:00', 17),
	('billing', '2026-10-01T03:00', 18),
	('billing', '2026-10-01T03:00', 19),
	('billing', '2026-10-01T03:00', 20),
	('billing', '2026-10-01T03:00', 21),
	('billing', '2026-10-01T03:00', 22),
	('billing', '2026-10-01T03:00', 23),
	('billing', '2026-10-01T03:00', 24),
	('billing', '2026-11-01T03:00', 1),
	('billing', '2026-11-01T03:00', 2),
	('billing', '2026-11-01T03:00', 3),
	('billing', '2026-11-01T03:00', 4),
	('billing', '2026-11-01T03:00', 5),
	('billing', '2026-11-01T03:00', 6),
	('billing', '2026-11-01T03:00', 7),
	('billing', '2026-11-01T03:00', 8),
	('billing', '2026-11-01T03:00', 9),
	('billing', '2026-11-01T03:00', 10),
	('billing', '2026-11-01T03:00', 11),
	('billing', '2026-11-01T03:00', 12),
	('billing', '2026-11-01T03:00', 13),
	('billing', '2026-11-01T03:00', 14),
	('billing', '2026-11-01T03:00', 15),
	('billing', '2026-11-01T03:00', 16),
	('billing', '2026-11-01T03:00', 17),
	('billing', '2026-11-01T03:00', 18),
	('billing', '2026-11-01T03:00', 19),
	('billing', '2026-11-01T03:00', 20),
	('billing', '2026-11-01T03:00', 21),
	('billing', '2026-11-01T03:00', 22),
	('billing', '2026-11-01T03:00', 23),
	('billing', '2026-11-01T03:00', 24),
	('billing', '2026-12-01T03:00', 1),
	('billing', '2026-12-01T03:00', 2),
	('billing', '2026-12-01T03:00', 3),
	('billing', '2026-12-01T03:00', 4),
	('billing', '2026-12-01T03:00', 5),
	('billing', '2026-12-01T03:00', 6),
	('billing', '2026-12-01T03:00', 7),
	('billing', '2026-12-01T03:00', 8),
	('billing', '2026-12-01T03:00', 9),
	('billing', '2026-12-01T03:00', 10),
	('billing', '2026-12-01T03:00', 11),
	('billing', '2026-12-01T03:00', 12),
	('billing', '2026-12-01T03:00', 13),
	('billing', '2026-12-01T03:00', 14),
	('billing', '2026-12-01T03:00', 15),
	('billing', '2026-12-01T03:00', 16),
	('billing', '2026-12-01T03:00', 17),
	('billing', '2026-12-01T03:00', 18),
	('billing', '2026-12-01T03:00', 19),
	('billing', '2026-12-01T03:00', 20),
	('billing', '2026-12-01T03:00', 21),
	('billing', '2026-12-01T03:00', 22),
	('billing', '2026-12-01T03:00', 23),
	('billing', '2026-12-01T03:00', 24),
	('bonus', '2026-03-01', 1),
	('bonus', '2026-03-01', 2),
	('bonus', '2026-03-01', 3),
	('bonus', '2026-03-01', 4),
	('bonus', '2026-03-01', 5),
	('bonus', '2026-03-01', 6),
	('bonus', '2026-03-01', 7),
	('bonus', '2026-03-01', 8),
	('bonus', '2026-03-01', 9),
	('bonus', '2026-03-01', 10),
	('bonus', '2026-03-01', 11),
	('bonus', '2026-03-01', 12),
	('bonus', '2026-03-01', 13),
	('bonus', '2026-03-01', 14),
	('bonus', '2026-03-01', 15),
	('bonus', '2026-03-01', 16),
	('bonus', '2026-03-01', 17),
	('bonus', '2026-03-01', 18),
	('bonus', '2026-03-01', 19),
	('bonus', '2026-03-01', 20),
	('bonus', '2026-03-01', 21),
	('bonus', '2026-03-01', 22),
	('bonus', '2026-03-01', 23),
	('bonus', '2026-03-01', 24),
	('bonus', '2026-03-02', 1),
	('bonus', '2026-03-02', 2),
	('bonus', '2026-03-02', 3),
	('bonus', '2026-03-02', 4),
	('bonus', '2026-03-02', 5),
	('bonus', '2026-03-02', 6),
	('bonus', '2026-03-02', 7),
	('bonus', '2026-03-02', 8),
	('bonus', '2026-03-02', 9),
	('bonus', '2026-03-02', 10),
	('bonus', '2026-03-02', 11),
	('bonus', '2026-03-02', 12),
	('bonus', 'spring', 1),
	('bonus', 'spring', 2),
	('bonus', 'spring', 3),
	('bonus', 'spring', 4),
	('bonus', 'spring', 5),
	('bonus', 'spring', 6),
	('bonus', 'spring', 7),
	('bonus', 'spring', 8),
	('bonus', 'spring', 9),
	('bonus', 'spring', 10),
	('bonus', 'spring', 11),
	('bonus', 'spring', 12),
	('bonus', 'spring', 13),
	('bonus', 'spring', 14),
	('bonus', 'spring', 15),
	('bonus', 'spring', 16),
	('bonus', 'spring', 17),
	('bonus', 'spring', 18),
	('bonus', 'spring', 19),
	('bonus', 'spring', 20),
	('bonus', 'spring', 21),
	('bonus', 'spring', 22),
	('bonus', 'spring', 23),
	('bonus', 'spring', 24),
	('bonus', 'summer', 1),
	('bonus', 'summer', 2),
	('bonus', 'summer', 3),
	('bonus', 'summer', 4),
	('interest', 'set-aside', 1),
	('interest', 'set-aside', 2),
	('interest', 'set-aside', 3),
	('interest', 'set-aside', 4),
	('interest', 'set-aside', 6),
	('interest', 'set-aside', 7),
	('interest', 'set-aside', 8),
	('interest', 'set-aside', 9),
	('interest', 'set-aside', 10),
	('interest', 'set-aside', 11),
	('interest', 'set-aside', 12),
	('interest', 'set-aside', 13),
	('interest', 'set-aside', 14),
	('interest', 'set-aside', 15),
	('interest', 'set-aside', 16),
	('interest', 'set-aside', 18),
	('interest', 'set-aside', 19),
	('interest', 'set-aside', 20),
	('interest', 'set-aside', 21),
	('interest', 'set-aside', 22),
	('interest', 'set-aside', 23),
	('interest', 'set-aside', 24),
	('interest', 'retried', 1),
	('interest', 'retried', 2),
	('interest', 'retried', 3),
	('interest', 'retried', 4),
	('interest', 'retried', 6),
	('interest', 'retried', 7),
	('interest', 'retried', 8),
	('interest', 'retried', 9),
	('interest', 'retried', 10),
	('interest', 'retried', 11),
	('interest', 'retried', 12),
	('interest', 'retried', 13),
	('interest', 'retried', 14),
	('interest', 'retried', 15),
	('interest', 'retried', 16),
	('interest', 'retried', 18),
	('interest', 'retried', 19),
	('interest', 'retried', 20),
	('interest', 'retried', 21),
	('interest', 'retried', 22),
	('interest', 'retried', 23),
	('interest', 'retried', 24),
	('interest', 'retried', 5),
	('mail', 'bounced', 1),
	('mail', 'bounced', 2),
	('mail', 'bounced', 3),
	('mail', 'bounced', 4),
	('mail', 'bounced', 5),
	('mail', 'bounced', 6),
	('mail', 'bounced', 7),
	('mail', 'bounced', 8),
	('mail', 'bounced', 9),
	('mail', 'bounced', 10),
	('mail', 'bounced', 11),
	('mail', 'bounced', 12),
	('mail', 'bounced', 13),
	('mail', 'bounced', 14),
	('mail', 'bounced', 15),
	('mail', 'bounced', 16),
	('mail', 'bounced', 17),
	('mail', 'bounced', 18),
	('mail', 'bounced', 19),
	('mail', 'bounced', 20),
	('mail', 'bounced', 21),
	('mail', 'bounced', 22),
	('mail', 'bounced', 23),
	('mail', 'bounced', 24),
	('roster', 'half-staged', 13),
	('roster', 'half-staged', 14),
	('roster', 'half-staged', 15),
	('roster', 'half-staged', 16),
	('roster', 'half-staged', 17),
	('roster', 'half-staged', 18),
	('roster', 'half-staged', 19),
	('roster', 'half-staged', 20),
	('roster', 'half-staged', 1),
	('roster', 'half-staged', 2),
	('roster', 'half-staged', 3),
	('roster', 'half-staged', 4),
	('roster', 'half-staged', 5),
	('roster', 'half-staged', 6),
	('roster', 'half-staged', 7),
	('roster', 'half-staged', 8),
	('roster', 'half-staged', 9),
	('roster', 'half-staged', 10),
	('roster', 'half-staged', 11),
	('roster', 'half-staged', 12),
	('signUps', 'march', 1),
	('signUps', 'march', 2),
	('signUps', 'march', 3),
	('signUps', 'march', 4),
	('signUps', 'march', 5),
	('signUps', 'march', 6),
	('signUps', 'march', 7),
	('signUps', 'march', 8),
	('backup', 'first', 1),
	('invoice', '2026-02-28', 1),
	('invoice', '2026-02-28', 2),
	('invoice', '2026-02-28', 3),
	('invoice', '2026-02-28', 4),
	('invoice', '2026-02-28', 5),
	('invoice', '2026-02-28', 6),
	('invoice', '2026-02-28', 7),
	('invoice', '2026-02-28', 8),
	('invoice', '2026-02-28', 9),
	('invoice', '2026-02-28', 10),
	('invoice', '2026-02-28', 11),
	('invoice', '2026-02-28', 12),
	('invoice', '2026-02-28', 13),
	('invoice', '2026-02-28', 14),
	('invoice', '2026-02-28', 15),
	('invoice', '2026-02-28', 16),
	('invoice', '2026-02-28', 17),
	('invoice', '2026-02-28', 18),
	('invoice', '2026-02-28', 19),
	('invoice', '2026-02-28', 20),
	('invoice', '2026-02-28', 21),
	('invoice', '2026-02-28', 22),
	('invoice', '2026-02-28', 23),
	('invoice', '2026-02-28', 24),
	('remind', '2026-02-28', 1),
	('remind', '2026-02-28', 2),
	('remind', '2026-02-28', 3),
	('remind', '2026-02-28', 4),
	('remind', '2026-02-28', 5),
	('remind', '2026-02-28', 6),
	('remind', '2026-02-28', 7),
	('remind', '2026-02-28', 8),
	('points', 'killed', 17),
	('points', 'killed', 18),
	('points', 'killed', 19),
	('points', 'killed', 20),
	('points', 'killed', 21),
	('points', 'killed', 22),
	('points', 'killed', 23),
	('points', 'killed', 24),
	('points', 'killed', 1),
	('points', 'killed', 2),
	('points', 'killed', 3),
	('points', 'killed', 4),
	('points', 'killed', 5),
	('points', 'killed', 6),
	('points', 'killed', 7),
	('points', 'killed', 8),
	('points', 'killed', 9),
	('points', 'killed', 10),
	('points', 'killed', 11),
	('points', 'killed', 12),
	('mail', 'queued', 1),
	('mail', 'queued', 2),
	('mail', 'queued', 3),
	('mail', 'queued', 4),
	('mail', 'queued', 5),
	('mail', 'queued', 6),
	('mail', 'queued', 7),
	('mail', 'queued', 8),
	('mail', 'queued', 9),
	('mail', 'queued', 10),
	('mail', 'queued', 11),
	('mail', 'queued', 12);

INSERT INTO public.members VALUES
	(1, 'Member 1'),
	(2, 'Member 2'),
	(3, 'Member 3'),
	(4, 'Member 4'),
	(5, 'Member 5'),
	(6, 'Member 6'),
	(7, 'Member 7'),
	(8, 'Member 8'),
	(9, 'Member 9'),
	(10, 'Member 10'),
	(11, 'Member 11'),
	(12, 'Member 12'),
	(13, 'Member 13'),
	(14, 'Member 14'),
	(15, 'Member 15'),
	(16, 'Member 16'),
	(17, 'Member 17'),
	(18, 'Member 18'),
	(19, 'Member 19'),
	(20, 'Member 20'),
	(21, 'Member 21'),
	(22, 'Member 22'),
	(23, 'Member 23'),
	(24, 'Member 24');

INSERT INTO public.orders VALUES
	(1, '2026-03-02 02:00:00+00'),
	(2, '2026-03-02 04:00:00+00'),
	(3, '2026-03-02 06:00:00+00'),
	(4, '2026-03-02 08:00:00+00'),
	(5, '2026-03-02 10:00:00+00'),
	(6, '2026-03-02 12:00:00+00'),
	(7, '2026-03-02 14:00:00+00'),
	(8, '2026-03-02 16:00:00+00'),
	(9, '2026-03-02 18:00:00+00'),
	(10, '2026-03-02 20:00:00+00'),
	(11, '2026-03-02 22:00:00+00'),
	(12, '2026-03-03 00:00:00+00'),
	(13, '2026-03-03 02:00:00+00'),
	(14, '2026-03-03 04:00:00+00'),
	(15, '2026-03-03 06:00:00+00'),
	(16, '2026-03-03 08:00:00+00'),
	(17, '2026-03-03 10:00:00+00'),
	(18, '2026-03-03 12:00:00+00'),
	(19, '2026-03-03 14:00:00+00'),
	(20, '2026-03-03 16:00:00+00'),
	(21, '2026-03-03 18:00:00+00'),
	(22, '2026-03-03 20:00:00+00'),
	(23, '2026-03-03 22:00:00+00'),
	(24, '2026-03-04 00:00:00+00'),
	(25, '2026-03-04 02:00:00+00'),
	(26, '2026-03-04 04:00:00+00'),
	(27, '2026-03-04 06:00:00+00'),
	(28, '2026-03-04 08:00:00+00'),
	(29, '2026-03-04 10:00:00+00'),
	(30, '2026-03-04 12:00:00+00'),
	(31, '2026-03-04 14:00:00+00'),
	(32, '2026-03-04 16:00:00+00'),
	(33, '2026-03-04 18:00:00+00'),
	(34, '2026-03-04 20:00:00+00'),
	(35, '2026-03-04 22:00:00+00'),
	(36, '2026-03-05 00:00:00+00');

INSERT INTO public.payments VALUES
	(1, 'EXACT-1', 10.00, NULL, 'paid', '2026-03-02 12:00:00+00'),
	(2, 'NEAR-1', 20.00, NULL, 'paid', '2026-03-02 12:00:00+00'),
	(3, 'TEXT-1', 30.00, NULL, 'paid', '2026-03-02 12:00:00+00'),
	(4, 'PART-1', 41.00, 'PAYOUT-1', 'paid', '2026-03-02 12:00:00+00'),
	(5, 'PART-2', 52.00, 'PAYOUT-1', 'paid', '2026-03-02 12:00:00+00'),
	(6, 'UNNAMED-1', 61.17, NULL, 'paid', '2026-03-02 12:00:00+00'),
	(7, 'SHORT-1', 70.00, NULL, 'paid', '2026-03-02 12:00:00+00'),
	(8, 'LATE-1', 80.00, NULL, 'paid', '2026-03-02 12:00:00+00'),
	(9, 'APART-1', 15.00, NULL, 'paid', '2026-03-02 12:00:00+00'),
	(10, 'TWICE-1', 11.00, NULL, 'paid', '2026-03-03 12:00:00+00'),
	(11, 'DOLLARS-1', 12.00, NULL, 'paid', '2026-03-03 12:00:00+00'),
	(12, 'CANCELLED-1', 13.00, NULL, 'cancelled', '2026-03-03 12:00:00+00'),
	(13, 'CORRECTED-1', 14.00, NULL, 'paid', '2026-03-04 12:00:00+00'),
	(15, 'EXACT-2', 17.00, NULL, 'paid', '2026-03-05 12:00:00+00'),
	(16, 'EXACT-3', 18.00, NULL, 'paid', '2026-03-06 12:00:00+00'),
	(17, 'TRANSIT-1', 19.00, NULL, 'paid', '2026-03-06 12:00:00+00'),
	(18, 'EXACT-4', 21.00, NULL, 'paid', '2026-03-07 12:00:00+00'),
	(14, 'EDITED-1', 16.50, NULL, 'paid', '2026-03-04 12:00:00+00');

SELECT pg_catalog.setval('daybreak.checkpoints_id_seq', 111, true);

SELECT pg_catalog.setval('daybreak.decisions_id_seq', 7, true);

SELECT pg_catalog.setval('daybreak.effects_id_seq', 38, true);

SELECT pg_catalog.setval('daybreak.export_blocks_id_seq', 18, true);

SELECT pg_catalog.setval('daybreak.jobs_id_seq', 62, true);

SELECT pg_catalog.setval('daybreak.movements_id_seq', 17, true);

SELECT pg_catalog.setval('daybreak.runs_id_seq', 30, true);

SELECT pg_catalog.setval('daybreak.set_aside_id_seq', 7, true);

SELECT pg_catalog.setval('daybreak.sources_id_seq', 14, true);

ALTER TABLE ONLY daybreak.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.checkpoints
    ADD CONSTRAINT checkpoints_run_id_step_part_unique UNIQUE (run_id, step, part);

ALTER TABLE ONLY daybreak.day_sources
    ADD CONSTRAINT day_sources_run_id_source_id_pk PRIMARY KEY (run_id, source_id);

ALTER TABLE ONLY daybreak.days
    ADD CONSTRAINT days_pkey PRIMARY KEY (run_id);

ALTER TABLE ONLY daybreak.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.effects
    ADD CONSTRAINT effects_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.export_blocks
    ADD CONSTRAINT export_blocks_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.jobs
    ADD CONSTRAINT jobs_app_name_unique UNIQUE (app, name);

ALTER TABLE ONLY daybreak.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (created_at);

ALTER TABLE ONLY daybreak.movements
    ADD CONSTRAINT movements_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.runs
    ADD CONSTRAINT runs_job_id_key_revision_unique UNIQUE (job_id, key, revision);

ALTER TABLE ONLY daybreak.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (id);

ALTER TABLE ONLY daybreak.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.coupons
    ADD CONSTRAINT coupons_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);

CREATE INDEX alerts_undelivered_index ON daybreak.alerts USING btree (job_id) WHERE (delivered_at IS NULL);

CREATE INDEX day_sources_source_id_index ON daybreak.day_sources USING btree (source_id);

CREATE INDEX decisions_job_id_after_day_index ON daybreak.decisions USING btree (job_id, after_day);

CREATE INDEX effects_checkpoint_id_id_index ON daybreak.effects USING btree (checkpoint_id, id);

CREATE INDEX export_blocks_checkpoint_id_id_index ON daybreak.export_blocks USING btree (checkpoint_id, id);

CREATE INDEX match_blocks_run_id_index ON daybreak.match_blocks USING btree (run_id);

CREATE INDEX movements_run_id_index ON daybreak.movements USING btree (run_id);

CREATE INDEX movements_undoes_index ON daybreak.movements USING btree (undoes) WHERE (undoes IS NOT NULL);

CREATE INDEX open_items_run_id_part_index ON daybreak.open_items USING btree (run_id, part);

CREATE INDEX row_blocks_source_id_part_index ON daybreak.row_blocks USING btree (source_id, part);

CREATE INDEX runs_job_id_started_at_index ON daybreak.runs USING btree (job_id, started_at);

CREATE INDEX runs_job_id_window_to_index ON daybreak.runs USING btree (job_id, window_to);

CREATE INDEX runs_unfinished_index ON daybreak.runs USING btree (job_id) WHERE (state = ANY (ARRAY['running'::text, 'failed'::text, 'refused'::text]));

CREATE INDEX set_aside_checkpoint_id_index ON daybreak.set_aside USING btree (checkpoint_id);

CREATE INDEX set_aside_item_index ON daybreak.set_aside USING hash (item);

CREATE INDEX sources_run_id_index ON daybreak.sources USING btree (run_id);

CREATE INDEX sources_sha256_index ON daybreak.sources USING btree (((file ->> 'sha256'::text)));

CREATE INDEX coupons_due_idx ON public.coupons USING btree (due) WHERE (state = 'active'::text);

CREATE INDEX orders_at_id_idx ON public.orders USING btree (at, id);

CREATE INDEX payments_at_idx ON public.payments USING btree (at);

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON daybreak.decisions FOR EACH STATEMENT EXECUTE FUNCTION daybreak.refuse_change();

ALTER TABLE ONLY daybreak.alerts
    ADD CONSTRAINT alerts_job_id_jobs_id_fk FOREIGN KEY (job_id) REFERENCES daybreak.jobs(id);

ALTER TABLE ONLY daybreak.checkpoints
    ADD CONSTRAINT checkpoints_run_id_runs_id_fk FOREIGN KEY (run_id) REFERENCES daybreak.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.day_sources
    ADD CONSTRAINT day_sources_run_id_runs_id_fk FOREIGN KEY (run_id) REFERENCES daybreak.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.day_sources
    ADD CONSTRAINT day_sources_source_id_sources_id_fk FOREIGN KEY (source_id) REFERENCES daybreak.sources(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.days
    ADD CONSTRAINT days_run_id_runs_id_fk FOREIGN KEY (run_id) REFERENCES daybreak.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.decisions
    ADD CONSTRAINT decisions_job_id_jobs_id_fk FOREIGN KEY (job_id) REFERENCES daybreak.jobs(id);

ALTER TABLE ONLY daybreak.effects
    ADD CONSTRAINT effects_checkpoint_id_checkpoints_id_fk FOREIGN KEY (checkpoint_id) REFERENCES daybreak.checkpoints(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.export_blocks
    ADD CONSTRAINT export_blocks_checkpoint_id_checkpoints_id_fk FOREIGN KEY (checkpoint_id) REFERENCES daybreak.checkpoints(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.match_blocks
    ADD CONSTRAINT match_blocks_run_id_runs_id_fk FOREIGN KEY (run_id) REFERENCES daybreak.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.movements
    ADD CONSTRAINT movements_run_id_runs_id_fk FOREIGN KEY (run_id) REFERENCES daybreak.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.open_items
    ADD CONSTRAINT open_items_run_id_runs_id_fk FOREIGN KEY (run_id) REFERENCES daybreak.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.row_blocks
    ADD CONSTRAINT row_blocks_source_id_sources_id_fk FOREIGN KEY (source_id) REFERENCES daybreak.sources(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.runs
    ADD CONSTRAINT runs_job_id_jobs_id_fk FOREIGN KEY (job_id) REFERENCES daybreak.jobs(id);

ALTER TABLE ONLY daybreak.set_aside
    ADD CONSTRAINT set_aside_checkpoint_id_checkpoints_id_fk FOREIGN KEY (checkpoint_id) REFERENCES daybreak.checkpoints(id) ON DELETE CASCADE;

ALTER TABLE ONLY daybreak.sources
    ADD CONSTRAINT sources_run_id_runs_id_fk FOREIGN KEY (run_id) REFERENCES daybreak.runs(id) ON DELETE CASCADE;
