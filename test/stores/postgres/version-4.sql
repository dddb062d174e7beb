-- A paused, half-finished run, as store version 4 wrote it. It never changes.

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA gatework;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE gatework.blob_uses (
    run_id text NOT NULL,
    hash text NOT NULL
);
CREATE TABLE gatework.blobs (
    hash text NOT NULL,
    part integer NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE gatework.calls (
    run_id text NOT NULL,
    id text NOT NULL,
    step_id text NOT NULL,
    epoch integer NOT NULL,
    role text NOT NULL,
    model text NOT NULL,
    state text NOT NULL,
    hold_nanos bigint NOT NULL,
    cost_nanos bigint NOT NULL,
    usage_json text,
    held_at bigint NOT NULL,
    subagent text
);
CREATE TABLE gatework.checkpoints (
    run_id text NOT NULL,
    step_id text NOT NULL,
    key text NOT NULL,
    value_json text NOT NULL
);
CREATE TABLE gatework.cursors (
    run_id text NOT NULL,
    listener text NOT NULL,
    seq integer NOT NULL
);
CREATE TABLE gatework.definitions (
    run_id text NOT NULL,
    workflow_json text NOT NULL,
    inputs_json text NOT NULL,
    snapshot_json text NOT NULL,
    script_json text,
    artifacts_dir text NOT NULL,
    origin_json text,
    principal_json text
);
CREATE TABLE gatework.deliveries (
    run_id text,
    principal text NOT NULL,
    id text NOT NULL,
    webhook text NOT NULL,
    type text NOT NULL,
    at bigint NOT NULL,
    body_json text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at bigint,
    error text
);
CREATE TABLE gatework.events (
    run_id text NOT NULL,
    seq integer NOT NULL,
    at bigint NOT NULL,
    step_id text,
    type text NOT NULL,
    body_json text NOT NULL,
    hash text DEFAULT ''::text NOT NULL
);
CREATE TABLE gatework.evidence (
    run_id text NOT NULL,
    step_id text NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL,
    tier text NOT NULL,
    origin_json text NOT NULL,
    made_by text,
    may_repeat text,
    hash text NOT NULL
);
CREATE TABLE gatework.listeners (
    name text NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE gatework.memories (
    run_id text NOT NULL,
    step_id text NOT NULL,
    payer text NOT NULL,
    workflow text NOT NULL,
    agent text NOT NULL,
    at bigint NOT NULL,
    text text NOT NULL
);
CREATE TABLE gatework.messages (
    run_id text NOT NULL,
    step_id text NOT NULL,
    seq integer NOT NULL,
    kind text NOT NULL,
    author text NOT NULL,
    text text NOT NULL
);
CREATE TABLE gatework.payers (
    id text NOT NULL,
    caps_json text NOT NULL
);
CREATE TABLE gatework.rate_limits (
    key text NOT NULL,
    model text NOT NULL,
    next_at bigint NOT NULL,
    gap_ms integer NOT NULL
);
CREATE TABLE gatework.results (
    run_id text NOT NULL,
    step_id text NOT NULL,
    publish_seq integer,
    repairs integer NOT NULL,
    review_dir text,
    verdicts_json text NOT NULL,
    changes_json text,
    output_json text,
    subject text
);
CREATE TABLE gatework.runs (
    id text NOT NULL,
    workflow_name text NOT NULL,
    status text NOT NULL,
    reason text,
    scripted integer NOT NULL,
    cap_nanos bigint NOT NULL,
    spent_nanos bigint DEFAULT 0 NOT NULL,
    last_event integer DEFAULT 0 NOT NULL,
    started_at bigint NOT NULL,
    ended_at bigint,
    revision integer DEFAULT 0 NOT NULL,
    queue_number integer NOT NULL,
    payer text DEFAULT 'default'::text NOT NULL
);
CREATE SEQUENCE gatework.runs_queue_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE gatework.runs_queue_number_seq OWNED BY gatework.runs.queue_number;
CREATE TABLE gatework.session_entries (
    project_key text NOT NULL,
    session_id text NOT NULL,
    subpath text NOT NULL,
    "position" integer NOT NULL,
    uuid text,
    at bigint NOT NULL,
    entry_json text NOT NULL
);
CREATE TABLE gatework.spending (
    payer text NOT NULL,
    day integer NOT NULL,
    run_id text NOT NULL,
    role text NOT NULL,
    model text NOT NULL,
    nanos bigint NOT NULL,
    estimated bigint NOT NULL,
    calls integer NOT NULL
);
CREATE TABLE gatework.steps (
    run_id text NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    item_index integer,
    item_json text,
    status text NOT NULL,
    reason text,
    unmet integer NOT NULL,
    epoch integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    over_cap text,
    cap_nanos bigint,
    spent_nanos bigint DEFAULT 0 NOT NULL,
    started_at bigint,
    ended_at bigint,
    revision integer DEFAULT 0 NOT NULL,
    worker text,
    limited_until bigint,
    decision_json text,
    takeovers integer DEFAULT 0 NOT NULL,
    tried_json text
);
CREATE TABLE gatework.store_version (
    version integer
);
CREATE TABLE gatework.ticks (
    schedule text NOT NULL,
    due_at bigint NOT NULL,
    rule text NOT NULL,
    outcome text NOT NULL,
    run_id text,
    reason text
);
CREATE TABLE gatework.tokens (
    id text NOT NULL,
    hash text NOT NULL,
    name text NOT NULL,
    principal text NOT NULL,
    scopes_json text NOT NULL,
    sees_all integer NOT NULL,
    parent_id text,
    created_at bigint NOT NULL,
    expires_at bigint,
    revoked_at bigint
);
CREATE TABLE gatework.withdrawals (
    run_id text NOT NULL,
    seq integer NOT NULL,
    writers_json text NOT NULL
);
ALTER TABLE ONLY gatework.runs ALTER COLUMN queue_number SET DEFAULT nextval('gatework.runs_queue_number_seq'::regclass);
INSERT INTO gatework.blob_uses VALUES ('half', 'fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27');
INSERT INTO gatework.blob_uses VALUES ('half', 'cb6f285c5284068ac8bf27e15f6db8b29ff08d177dc7b421a4e4802cff982865');
INSERT INTO gatework.blob_uses VALUES ('half', '34bc7a22499e1fc28baf5c671d5e543f5ccd6d1664a9d3e8f81b9f0cf93267c8');
INSERT INTO gatework.blob_uses VALUES ('half', '87f0ba018bf061c61a03c801ebe7bdf7fff0fdad0608167370a1eee5e22c10d5');
INSERT INTO gatework.blob_uses VALUES ('half', 'da0de8ec53ad0cccd37e077c94ab68540c3f8fa72c953fefb78433a731d224de');
INSERT INTO gatework.blob_uses VALUES ('half', 'd01a580d28e9b379f817109aeea134285c15591cf99fa7067c459c99c00af3a1');
INSERT INTO gatework.blob_uses VALUES ('half', '0de53ab3c043ea1f5a860e05a12b4319c6900d6df81c11c9894ed4103ab512b9');
INSERT INTO gatework.blob_uses VALUES ('half', '1573f8f696fc4d399d18670c17bc93818f24ca5fba5bc7673ad40bda734144f1');
INSERT INTO gatework.blob_uses VALUES ('half', 'eea9e9169e0325922aae16bbc17ebf995c447901ed064e6028837aba3d29187a');
INSERT INTO gatework.blob_uses VALUES ('half', '4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865');
INSERT INTO gatework.blob_uses VALUES ('half', 'f232633c5a2ce4d1521a87b74ad71268d19c825a581e24630b29a3f1e1d0c0a5');
INSERT INTO gatework.blobs VALUES ('fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27', 0, '\x526576656e756520776173202434382e32206d696c6c696f6e2e0a');
INSERT INTO gatework.blobs VALUES ('cb6f285c5284068ac8bf27e15f6db8b29ff08d177dc7b421a4e4802cff982865', 0, '\x7b226e616d65223a2268616c66222c226167656e7473223a7b22726561646572223a7b22746f6f6c73223a5b2252656164222c2242617368225d2c2273616e64626f78223a7b227761697665223a2274657374227d7d7d2c227374657073223a7b226665746368223a7b2272756e223a226370205c222447415445574f524b5f574f524b464c4f575f4449522f666967757265732e7478745c22202e3b206563686f20275b5c226e6f7274685c222c205c22736f7574685c225d27222c226f7574707574223a7b2274797065223a226172726179227d7d2c2272656164223a7b226e65656473223a226665746368222c226167656e74223a22726561646572222c2270726f6d7074223a225265616420666967757265732e7478742e227d2c226f6b223a7b226e65656473223a2272656164222c22617070726f76616c223a22476f206f6e3f227d2c22726567696f6e223a7b226e65656473223a226f6b222c2265616368223a2273746570732e66657463682e6f7574707574222c22656e76223a7b2252223a227b7b206974656d207d7d227d2c2272756e223a225b202452203d206e6f727468205d207c7c205b202d6e205c2224545a5c22205d207c7c20736c6565702036303b206563686f202452203e2024522e6c6f67227d2c227475726e73223a7b226e65656473223a226f6b222c226167656e74223a22726561646572222c2270726f6d7074223a224b6565702061206c6f672e227d2c2273756d223a7b226e65656473223a5b22726567696f6e222c227475726e73225d2c2270726f6d7074223a2253756d2075702e227d2c22616c6c223a7b226e65656473223a2273756d222c2272756e223a2263617420666967757265732e747874206e6f7274682e6c6f6720736f7574682e6c6f67203e20616c6c2e6c6f67227d7d7d');
INSERT INTO gatework.blobs VALUES ('34bc7a22499e1fc28baf5c671d5e543f5ccd6d1664a9d3e8f81b9f0cf93267c8', 0, '\x7b227374657073223a7b2272656164223a5b7b22746f6f6c223a2252656164222c22696e707574223a7b2266696c655f70617468223a22666967757265732e747874227d7d2c22526576656e756520776173202434382e32206d696c6c696f6e2e225d2c227475726e73223a5b7b22746f6f6c223a2242617368222c22696e707574223a7b22636f6d6d616e64223a226563686f2031203e3e207475726e732e6c6f67227d7d2c7b22746f6f6c223a2242617368222c22696e707574223a7b22636f6d6d616e64223a225b202d6e205c2224545a5c22205d207c7c20736c6565702036303b206563686f2032203e3e207475726e732e6c6f67227d7d2c22446f6e652e225d2c2273756d223a22526576656e756520776173202434382e32206d696c6c696f6e2e227d7d');
INSERT INTO gatework.blobs VALUES ('87f0ba018bf061c61a03c801ebe7bdf7fff0fdad0608167370a1eee5e22c10d5', 0, '\x5b226e6f727468222c2022736f757468225d');
INSERT INTO gatework.blobs VALUES ('da0de8ec53ad0cccd37e077c94ab68540c3f8fa72c953fefb78433a731d224de', 0, '\x5265616420666967757265732e7478742e');
INSERT INTO gatework.blobs VALUES ('d01a580d28e9b379f817109aeea134285c15591cf99fa7067c459c99c00af3a1', 0, '\x546f64617920697320323032372d30312d30342e');
INSERT INTO gatework.blobs VALUES ('0de53ab3c043ea1f5a860e05a12b4319c6900d6df81c11c9894ed4103ab512b9', 0, '\x6e6f7274680a');
INSERT INTO gatework.blobs VALUES ('1573f8f696fc4d399d18670c17bc93818f24ca5fba5bc7673ad40bda734144f1', 0, '\x4b6565702061206c6f672e');
INSERT INTO gatework.blobs VALUES ('eea9e9169e0325922aae16bbc17ebf995c447901ed064e6028837aba3d29187a', 0, '\x6563686f2031203e3e207475726e732e6c6f67');
INSERT INTO gatework.blobs VALUES ('4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865', 0, '\x310a');
INSERT INTO gatework.blobs VALUES ('f232633c5a2ce4d1521a87b74ad71268d19c825a581e24630b29a3f1e1d0c0a5', 0, '\x5b202d6e202224545a22205d207c7c20736c6565702036303b206563686f2032203e3e207475726e732e6c6f67');
INSERT INTO gatework.calls VALUES ('half', 'db27ce75-59c2-410f-a16f-f893f046acfc', 'read', 1, 'agent', 'claude-sonnet-5-6', 'exact', 371995250, 4172500, '{"input_tokens":195,"cache_read_input_tokens":0,"cache_creation_input_tokens":1457,"cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":1457},"output_tokens":14}', 1799074645782, NULL);
INSERT INTO gatework.calls VALUES ('half', 'a4ef786d-ed77-4ad7-88cd-4bc3dcef6754', 'read', 1, 'agent', 'claude-sonnet-5-6', 'exact', 360173000, 775200, '{"input_tokens":206,"cache_read_input_tokens":1457,"cache_creation_input_tokens":59,"cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":59},"output_tokens":7}', 1799074646013, NULL);
INSERT INTO gatework.calls VALUES ('half', '1b1d5be6-d031-4bb3-a2d0-ad8c97321580', 'read', 1, 'quality', 'claude-sonnet-5-6', 'exact', 183959600, 1904000, '{"input_tokens":657,"output_tokens":59}', 1799074646091, NULL);
INSERT INTO gatework.calls VALUES ('half', '861c6b9f-3cb2-4b81-9937-351420df8432', 'read', 1, 'facts', 'claude-sonnet-5-6', 'exact', 184923200, 1822000, '{"input_tokens":766,"output_tokens":29}', 1799074646376, NULL);
INSERT INTO gatework.calls VALUES ('half', 'b45c7ff2-fde4-479c-8345-98103b2b7a04', 'turns', 1, 'agent', 'claude-sonnet-5-6', 'exact', 371981500, 4180500, '{"input_tokens":194,"cache_read_input_tokens":0,"cache_creation_input_tokens":1457,"cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":1457},"output_tokens":15}', 1799074648765, NULL);
INSERT INTO gatework.calls VALUES ('half', '35c554c0-dade-4d02-887c-a809e5e2d32d', 'turns', 1, 'agent', 'claude-sonnet-5-6', 'exact', 360225250, 933700, '{"input_tokens":204,"cache_read_input_tokens":1457,"cache_creation_input_tokens":64,"cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":64},"output_tokens":22}', 1799074648936, NULL);
INSERT INTO gatework.checkpoints VALUES ('half', 'read', 'thread agent', '{"sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","replies":[{"text":"Revenue was $48.2 million.","ending":"complete"}],"paid":[],"turns":0,"spilled":[],"folders":["/project/.gatework/runs/half/read@1"],"heard":0,"shellDir":"/project/.gatework/runs/half/read@1/workspace"}');
INSERT INTO gatework.checkpoints VALUES ('half', 'turns', 'thread agent', '{"sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","replies":[],"paid":[{"message":{"id":"msg_c8fc159b444a4fa8b2c02e6ab3dcdb1a","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_53b1ff63bbf146dd84c458d216f5247a","name":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"}}],"stop_reason":"tool_use","usage":{"input_tokens":204,"cache_read_input_tokens":1457,"cache_creation_input_tokens":64,"cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":64},"output_tokens":22}},"wasCutByCap":false}],"turns":1,"spilled":[],"folders":["/project/.gatework/runs/half/turns@1"],"heard":0,"files":[["turns.log",{"kind":"file","hash":"4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865","size":2,"mode":420}]],"shellDir":"/project/.gatework/runs/half/turns@1/workspace"}');
INSERT INTO gatework.checkpoints VALUES ('half', 'turns', 'workedMs', '1560');
INSERT INTO gatework.definitions VALUES ('half', '{"name":"half","inputs":[],"capNanos":10000000000,"concurrency":8,"agents":[{"name":"default","prompt":"","model":"claude-sonnet-5-6","runtime":"direct","maxTokens":32000,"tools":[],"skills":[],"mounts":[],"env":{}},{"name":"reader","prompt":"","model":"claude-sonnet-5-6","runtime":"claude-code","maxTokens":32000,"tools":["Read","Bash"],"skills":[],"mounts":[],"env":{}}],"steps":[{"name":"fetch","needs":[],"output":{"type":"array"},"env":{},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"run","command":"cp \"$GATEWORK_WORKFLOW_DIR/figures.txt\" .; echo ''[\"north\", \"south\"]''"},{"name":"read","needs":[{"step":"fetch","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":3,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"prompt","agent":"reader","prompt":"Read figures.txt.","sandboxWaiver":"test"},{"name":"ok","needs":[{"step":"read","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"approval","question":"Go on?"},{"name":"region","needs":[{"step":"ok","allow":[]}],"each":"steps.fetch.output","env":{"R":"{{ item }}"},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"run","command":"[ $R = north ] || [ -n \"$TZ\" ] || sleep 60; echo $R > $R.log"},{"name":"turns","needs":[{"step":"ok","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":3,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"prompt","agent":"reader","prompt":"Keep a log.","sandboxWaiver":"test"},{"name":"sum","needs":[{"step":"region","allow":[]},{"step":"turns","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":3,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"prompt","agent":"default","prompt":"Sum up."},{"name":"all","needs":[{"step":"sum","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"run","command":"cat figures.txt north.log south.log > all.log"}],"judgeModel":"claude-sonnet-5-6","prices":{}}', '{}', '[["workflow/figures.txt",{"kind":"file","hash":"fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27","size":27,"mode":420}],["workflow/half.json",{"kind":"file","hash":"cb6f285c5284068ac8bf27e15f6db8b29ff08d177dc7b421a4e4802cff982865","size":671,"mode":420}],["workflow/script.json",{"kind":"file","hash":"34bc7a22499e1fc28baf5c671d5e543f5ccd6d1664a9d3e8f81b9f0cf93267c8","size":298,"mode":420}]]', '{"steps":{"read":[{"tool":"Read","input":{"file_path":"figures.txt"}},{"say":"Revenue was $48.2 million."}],"turns":[{"tool":"Bash","input":{"command":"echo 1 >> turns.log"}},{"tool":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"}},{"say":"Done."}],"sum":[{"say":"Revenue was $48.2 million."}]}}', 'artifacts/half', '{"host":"origin","cwd":"/project","file":"half.json","scriptFile":"script.json","inputs":{}}', '{"id":"default","caps":{},"mcpTools":["*"],"approve":[]}');
INSERT INTO gatework.events VALUES ('half', 2, 1799074644999, 'fetch', 'step.started', '{"attempt":1}', '6450fd6493adf8ece476f522197ccd0e218205d8675080cbe4dc212b715e4369');
INSERT INTO gatework.events VALUES ('half', 3, 1799074645109, 'fetch', 'command.exited', '{"exitCode":0,"stdout":{"text":"[\"north\", \"south\"]\n"},"stderr":{"text":""}}', '48be623d8ad313af19518bd9542f5640db22c0c34532ea6c4e26f32b41d38eab');
INSERT INTO gatework.events VALUES ('half', 4, 1799074645115, 'fetch', 'gate.ended', '{"subject":"f42668c71a3b5fe8d0089647cf3996f0008bbe75ee08d0b4793fa92da434a8b7","gate":"output","passed":true,"findings":[]}', '72979b408724df64966dda64f2a146176acac6382f72ce62e9af263ea61a77c0');
INSERT INTO gatework.events VALUES ('half', 5, 1799074645131, 'fetch', 'step.ended', '{"status":"passed"}', 'f68f79943493d45e184e16ae311cdce78fb43ff0628a370efa2ca0d8da86721e');
INSERT INTO gatework.events VALUES ('half', 6, 1799074645139, 'read', 'step.started', '{"attempt":1,"agent":"reader"}', '6045f298402b5a970b9f4a47d8a79a4ac2ad4a4ed79fdca47848991c925263be');
INSERT INTO gatework.events VALUES ('half', 7, 1799074645216, 'fetch', 'artifacts.published', '{"files":1}', 'ffcc74dc1897b0049c7e6a90e891fa08dfe2016cd1a7ac81b28373c533ac0c24');
INSERT INTO gatework.events VALUES ('half', 8, 1799074645560, 'read', 'agent.prompted', '{"agent":"reader","role":"agent","session":"851bea09-fca7-44d6-b40c-216da08ed41d","text":"Read figures.txt."}', '98d5471f4011b173c9cbc015de80b3866cda775c83082d4b6c251932a80e9d1a');
INSERT INTO gatework.events VALUES ('half', 10, 1799074645809, 'read', 'call.settled', '{"callId":"db27ce75-59c2-410f-a16f-f893f046acfc","charge":"exact","costNanos":4172500,"tokens":1666}', 'd5d5f59f3af0f787e32fef2184fa78042a91d0048e670ba547904151613aefc8');
INSERT INTO gatework.events VALUES ('half', 11, 1799074645839, 'read', 'tool.call.pre', '{"toolUseId":"toolu_9e73936257d14fb1aba1853efd04c23c","tool":"Read","summary":"figures.txt","input":{"text":"{\"file_path\":\"/project/.gatework/runs/half/read@1/workspace/figures.txt\"}"}}', '6a63ac9eef59e6891c4674508bff28643f0483c09212842a7cd6f332307bac54');
INSERT INTO gatework.events VALUES ('half', 12, 1799074645895, 'read', 'tool.call.post', '{"toolUseId":"toolu_9e73936257d14fb1aba1853efd04c23c","tool":"Read","result":{"text":"{\"type\":\"text\",\"file\":{\"filePath\":\"figures.txt\",\"content\":\"Revenue was $48.2 million.\\n\",\"numLines\":2,\"startLine\":1,\"totalLines\":2}}"}}', 'a4b2018787e77626b4aa6fb66bb5a153c21ee5d6b8f19eb1f5b82db0c9995acd');
INSERT INTO gatework.events VALUES ('half', 13, 1799074646013, 'read', 'call.held', '{"callId":"a4ef786d-ed77-4ad7-88cd-4bc3dcef6754","role":"agent","model":"claude-sonnet-5-6","holdNanos":360173000,"maxTokens":32000,"askedTokens":32000}', '8cdab4865477a23ab4fd9b5ab7e3bf7681b9e08dc49655e7c009f1eafa6fcb57');
INSERT INTO gatework.events VALUES ('half', 14, 1799074646025, 'read', 'call.settled', '{"callId":"a4ef786d-ed77-4ad7-88cd-4bc3dcef6754","charge":"exact","costNanos":775200,"tokens":1729}', 'd4145bc98bd489710453e7c5b6d02e5a169bbd44a1ce5665465f6643bd8ba892');
INSERT INTO gatework.events VALUES ('half', 15, 1799074646055, 'read', 'agent.replied', '{"agent":"reader","text":"Revenue was $48.2 million."}', 'c398b8745627c5dc09583d95418430e668a5590a484a36fc252da26ec1033571');
INSERT INTO gatework.events VALUES ('half', 16, 1799074646087, 'read', 'gate.ended', '{"subject":"cfd8204a983e8b00924995be6d720e979a09b66092fef2854705bb3dd224d13a","gate":"output","passed":true,"findings":[]}', '29c58e5fb90fe702614250873dda45cdd3d3fd48ad76696c7e7395a2bf17d92e');
INSERT INTO gatework.events VALUES ('half', 17, 1799074646088, 'read', 'gate.started', '{"gate":"facts"}', '54eeedd0e83cf717459a77a35ad22f6584a87f52e59d43e9c0b1629cb144e760');
INSERT INTO gatework.events VALUES ('half', 18, 1799074646088, 'read', 'gate.started', '{"gate":"quality"}', 'f1d85201da2521229b9092494b288e1875483b9ba964c86b65c359e334d9e2e7');
INSERT INTO gatework.events VALUES ('half', 19, 1799074646091, 'read', 'call.held', '{"callId":"1b1d5be6-d031-4bb3-a2d0-ad8c97321580","role":"quality","model":"claude-sonnet-5-6","holdNanos":183959600,"maxTokens":16000,"askedTokens":16000}', '0be4aa5755810d02335c9987d7db0a0a94a310f0d6e43e303434402e82ac1871');
INSERT INTO gatework.events VALUES ('half', 20, 1799074646133, 'read', 'call.settled', '{"callId":"1b1d5be6-d031-4bb3-a2d0-ad8c97321580","charge":"exact","costNanos":1904000,"tokens":716}', '4d18948f90a84d1e5032ec0e96a4ebd00a3ad1e41871cfb6e332f3a064d54432');
INSERT INTO gatework.events VALUES ('half', 22, 1799074646376, 'read', 'call.held', '{"callId":"861c6b9f-3cb2-4b81-9937-351420df8432","role":"facts","model":"claude-sonnet-5-6","holdNanos":184923200,"maxTokens":16000,"askedTokens":16000}', '951266c64cc888edc8be3f645c32ef2f70687547e705a5c409badb07b98e9c8a');
INSERT INTO gatework.events VALUES ('half', 23, 1799074646384, 'read', 'call.settled', '{"callId":"861c6b9f-3cb2-4b81-9937-351420df8432","charge":"exact","costNanos":1822000,"tokens":795}', '905af882a49967f4668fb442ff029a5c18ca6c55ee92be242f21420a1f50b882');
INSERT INTO gatework.events VALUES ('half', 24, 1799074646402, 'read', 'gate.ended', '{"subject":"cfd8204a983e8b00924995be6d720e979a09b66092fef2854705bb3dd224d13a","gate":"facts","passed":true,"findings":[],"coverage":{"verified":1,"weak":0,"estimate":0,"unchecked":0}}', 'f7238f3fd2833352b9b2acd3e48984d74015b7a7b3e1537db23ee1057766c27c');
INSERT INTO gatework.events VALUES ('half', 25, 1799074646463, 'read', 'step.ended', '{"status":"passed"}', 'ae5b8b2206b62e5e1f63e06739e02a2e52d8a342e19706c3b789dc625eb6c639');
INSERT INTO gatework.events VALUES ('half', 26, 1799074646467, 'ok', 'step.started', '{"attempt":1}', '341173e45b5805bbafe59050b030bea881a91d952181cd3e9b625038a99227f9');
INSERT INTO gatework.events VALUES ('half', 27, 1799074646479, 'ok', 'step.ended', '{"status":"waiting","reason":"Go on?"}', '08b9e5d1556d74de1a9de8e1ebdc7f1436ed7479f1283dffedf4830d0b8bf231');
INSERT INTO gatework.events VALUES ('half', 28, 1799074646494, NULL, 'run.ended', '{"status":"waiting","costNanos":8673700}', '719e9cd96bfe53f13beb5714bbc50d3452f7e0eb2fa131555e918984daf9511f');
INSERT INTO gatework.events VALUES ('half', 29, 1799074647582, 'ok', 'step.decided', '{"action":"approved","by":"operator","subject":"bc771680ae51d7f4b7f079b706513eb8a525b8789598a7841a9b7ce5a958f4c4"}', 'fad1f04afe6e5010009e95c0db9ec59505c0a9d167b9c73d80466b060a0ebffa');
INSERT INTO gatework.events VALUES ('half', 30, 1799074647604, NULL, 'run.resumed', '{"capNanos":10000000000}', 'd38b1b3bcc83643b9b6237829060412709c2c5d02725303d31eadb73c5e33f32');
INSERT INTO gatework.events VALUES ('half', 31, 1799074647611, 'ok', 'step.ended', '{"status":"passed"}', '63954581a005d3e016dd52d0bc3792afdfb174fddd5ce55c66a90dd12f8ce801');
INSERT INTO gatework.events VALUES ('half', 32, 1799074647759, 'turns', 'step.started', '{"attempt":1,"agent":"reader"}', 'd172e7b4c0a93ca624af3de96b48e73e55702c05308364e2ec46a2cc9ae1382c');
INSERT INTO gatework.events VALUES ('half', 33, 1799074647759, 'region', 'step.started', '{"attempt":1}', 'dd8e3b054fece7fb90c650356e8e5c35415cd9220cfbcc1b03b60f45521f3057');
INSERT INTO gatework.events VALUES ('half', 34, 1799074647824, 'region', 'step.expanded', '{"instances":2}', '77d724a3577cd66eb3d452f17e145a105b1aa4994cb1c5a88e6965afe6cf0e79');
INSERT INTO gatework.events VALUES ('half', 35, 1799074647856, 'region[0]', 'step.started', '{"attempt":1}', '2e46da1fd0e6dd0bd438ebda4ff3b9da1ed3b2a3c8b73e2e0c6ec19874c8d5e9');
INSERT INTO gatework.events VALUES ('half', 36, 1799074647856, 'region[1]', 'step.started', '{"attempt":1}', '3e9dbc54ec55c02d093ce858975b8a9930f7516285e16e0d8bad1d01b1e398de');
INSERT INTO gatework.events VALUES ('half', 1, 1799074644916, NULL, 'run.started', '{"workflow":"half","principal":"default","capNanos":10000000000,"scripted":true}', '15b06fcb5d10d6c3a85825d743c3ca7035052ff379d1851d4c428fd61c449d2f');
INSERT INTO gatework.events VALUES ('half', 9, 1799074645782, 'read', 'call.held', '{"callId":"db27ce75-59c2-410f-a16f-f893f046acfc","role":"agent","model":"claude-sonnet-5-6","holdNanos":371995250,"maxTokens":32000,"askedTokens":32000}', 'ffb77886c432d2011c7595535fdc8b98ae1304d92fe46a3733ad14b0e7430b12');
INSERT INTO gatework.events VALUES ('half', 21, 1799074646364, 'read', 'gate.ended', '{"subject":"cfd8204a983e8b00924995be6d720e979a09b66092fef2854705bb3dd224d13a","gate":"quality","passed":true,"findings":[],"score":9,"marks":[{"criterion":"Completeness","mark":9,"reason":"Scripted."},{"criterion":"Instructions","mark":9,"reason":"Scripted."},{"criterion":"Sourcing","mark":9,"reason":"Scripted."},{"criterion":"Clarity","mark":9,"reason":"Scripted."},{"criterion":"Economy","mark":9,"reason":"Scripted."}]}', '3d15657e16792a36a57dfb8a1f45be13acae76238fe2ba168dc717a6b572569c');
INSERT INTO gatework.events VALUES ('half', 37, 1799074648424, 'region[0]', 'command.exited', '{"exitCode":0,"stdout":{"text":""},"stderr":{"text":""}}', '90dd8bcb226dc40ec44313f5ad21fe91a63f2299e8a9a587798ef7361814391c');
INSERT INTO gatework.events VALUES ('half', 38, 1799074648479, 'turns', 'agent.prompted', '{"agent":"reader","role":"agent","session":"3384c2f5-550d-48f1-9319-54f53b8fe01b","text":"Keep a log."}', 'b3bfbfbc661bcd77778df3f416d800d808ed3a42a29817c20e04b48c97493974');
INSERT INTO gatework.events VALUES ('half', 39, 1799074648485, 'region[0]', 'gate.ended', '{"subject":"c4d4069be3e5411cf5b55726052bb4c59573d7d9c17911185cf02221de319c4b","gate":"output","passed":true,"findings":[]}', '57dc819222d936ee2878e902ebf84ce6abbdb8e6be1a3717e56332a92758c99b');
INSERT INTO gatework.events VALUES ('half', 40, 1799074648497, 'region[0]', 'step.ended', '{"status":"passed"}', 'e38c035920554a18f2ae93edda5ff80096ee27bc7655b1339effd0a0f635bd14');
INSERT INTO gatework.events VALUES ('half', 41, 1799074648523, 'region[0]', 'artifacts.published', '{"files":1}', '9625ea2e6ef504629b73e1c499504fd582e2874b316c31a72f79838048eb4323');
INSERT INTO gatework.events VALUES ('half', 42, 1799074648765, 'turns', 'call.held', '{"callId":"b45c7ff2-fde4-479c-8345-98103b2b7a04","role":"agent","model":"claude-sonnet-5-6","holdNanos":371981500,"maxTokens":32000,"askedTokens":32000}', '18548332fd239891c2f1280fc7fac6e6d0cac6697ca5afd52cd4957435ac07d0');
INSERT INTO gatework.events VALUES ('half', 43, 1799074648790, 'turns', 'call.settled', '{"callId":"b45c7ff2-fde4-479c-8345-98103b2b7a04","charge":"exact","costNanos":4180500,"tokens":1666}', '83b0cd3673e550a352f29d782fc353ffd646d6ae58516b8279363d968f899482');
INSERT INTO gatework.events VALUES ('half', 44, 1799074648812, 'turns', 'tool.call.pre', '{"toolUseId":"toolu_4cade5c512a942409f461102e76118f1","tool":"Bash","summary":"echo 1 >> turns.log","input":{"text":"{\"command\":\"echo 1 >> turns.log\"}"}}', '5effa0d6a9055de126726b385f12a070a51f23aec52ef149e0f38fc8488ba2a4');
INSERT INTO gatework.events VALUES ('half', 45, 1799074648886, 'turns', 'tool.call.post', '{"toolUseId":"toolu_4cade5c512a942409f461102e76118f1","tool":"Bash","result":{"text":"{\"stdout\":\"\",\"stderr\":\"\",\"interrupted\":false,\"isImage\":false,\"noOutputExpected\":false}"}}', 'f9cde3cd43d73037eac5759977c4a0a236e2bb6d211499766b6af0e5e17ffa55');
INSERT INTO gatework.events VALUES ('half', 46, 1799074648936, 'turns', 'call.held', '{"callId":"35c554c0-dade-4d02-887c-a809e5e2d32d","role":"agent","model":"claude-sonnet-5-6","holdNanos":360225250,"maxTokens":32000,"askedTokens":32000}', 'c75df138da78fc94914f31d76a81feebed584a80b3b44a4250fccc92c43de31f');
INSERT INTO gatework.events VALUES ('half', 47, 1799074648944, 'turns', 'call.settled', '{"callId":"35c554c0-dade-4d02-887c-a809e5e2d32d","charge":"exact","costNanos":933700,"tokens":1747}', '7ca6e7bfd9cfa5a6fc9ce51dc6d6adc3560f63470e9d7462e79f9d60536ae34b');
INSERT INTO gatework.events VALUES ('half', 48, 1799074648954, 'turns', 'tool.call.pre', '{"toolUseId":"toolu_53b1ff63bbf146dd84c458d216f5247a","tool":"Bash","summary":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log","input":{"text":"{\"command\":\"[ -n \\\"$TZ\\\" ] || sleep 60; echo 2 >> turns.log\"}"}}', 'db66e7fb49b7c9ef14df56f2ccb78520829ef0f283fd59a76f2dc601099c9582');
INSERT INTO gatework.events VALUES ('half', 49, 1799074649019, NULL, 'run.paused', '{"by":"operator"}', '4e3ba425fd8229d1925a3f936a3508a473d4f023839da839bc9d5fd27dfc54ff');
INSERT INTO gatework.events VALUES ('half', 50, 1799074649380, 'region[1]', 'step.stopped', '{"reason":"It was paused, and carries on from here."}', '53b3afaddd1a8933c43567ad624a5ea4094c5e651b532139cb9dfab13d4bbc9b');
INSERT INTO gatework.events VALUES ('half', 51, 1799074649420, 'turns', 'tool.call.error', '{"toolUseId":"toolu_53b1ff63bbf146dd84c458d216f5247a","tool":"Bash","error":"It was stopped before it had ended."}', '573974de1099a3d9607e7b4d49ffc1a0b599e3bcb737bbde9adcb5e735d1aec8');
INSERT INTO gatework.events VALUES ('half', 52, 1799074649436, 'turns', 'step.stopped', '{"reason":"It was paused, and carries on from here."}', '2b1f62d7b6baf5dc4cd9109c044577c8cfb47d5f140b08b10d00d729e6c446af');
INSERT INTO gatework.events VALUES ('half', 53, 1799074649462, NULL, 'run.ended', '{"status":"paused","costNanos":13787900}', '37f6654e249d27f03e40e4251c972ea3d6bfad2be38020ab239e74104f1dd1b8');
INSERT INTO gatework.evidence VALUES ('half', 'fetch', 0, 'computed', 'primary', '{"label":"step fetch","at":"2027-01-04T14:57:25.114Z"}', NULL, NULL, '87f0ba018bf061c61a03c801ebe7bdf7fff0fdad0608167370a1eee5e22c10d5');
INSERT INTO gatework.evidence VALUES ('half', 'read', 0, 'source', 'primary', '{"label":"the prompt of read"}', NULL, NULL, 'da0de8ec53ad0cccd37e077c94ab68540c3f8fa72c953fefb78433a731d224de');
INSERT INTO gatework.evidence VALUES ('half', 'read', 1, 'computed', 'primary', '{"label":"figures.txt","tool":"Read","arguments":"{\"file_path\":\"/project/.gatework/runs/half/read@1/workspace/figures.txt\"}","at":"2027-01-04T14:57:25.891Z"}', 'fetch', NULL, 'fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27');
INSERT INTO gatework.evidence VALUES ('half', 'read', 2, 'source', 'primary', '{"label":"the calendar"}', NULL, NULL, 'd01a580d28e9b379f817109aeea134285c15591cf99fa7067c459c99c00af3a1');
INSERT INTO gatework.evidence VALUES ('half', 'turns', 0, 'source', 'primary', '{"label":"the prompt of turns"}', NULL, NULL, '1573f8f696fc4d399d18670c17bc93818f24ca5fba5bc7673ad40bda734144f1');
INSERT INTO gatework.evidence VALUES ('half', 'turns', 1, 'model', 'primary', '{"label":"Bash"}', NULL, NULL, 'eea9e9169e0325922aae16bbc17ebf995c447901ed064e6028837aba3d29187a');
INSERT INTO gatework.evidence VALUES ('half', 'turns', 2, 'model', 'primary', '{"label":"Bash"}', NULL, NULL, 'f232633c5a2ce4d1521a87b74ad71268d19c825a581e24630b29a3f1e1d0c0a5');
INSERT INTO gatework.results VALUES ('half', 'fetch', NULL, 0, NULL, '[{"gate":"output","passed":true,"findings":[]}]', '[["figures.txt",{"kind":"file","hash":"fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27","size":27,"mode":420}]]', '["north","south"]', NULL);
INSERT INTO gatework.results VALUES ('half', 'read', NULL, 0, NULL, '[{"gate":"output","passed":true,"findings":[]},{"gate":"facts","passed":true,"findings":[],"claims":[{"where":"output:1","text":"Revenue was $48.2 million.","status":"verified","evidence":[{"origin":{"label":"figures.txt","tool":"Read","arguments":"{\"file_path\":\"/project/.gatework/runs/half/read@1/workspace/figures.txt\"}","at":"2027-01-04T14:57:25.891Z"},"tier":"primary","hash":"fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27","quote":"Revenue was $48.2 million."}]}],"coverage":{"verified":1,"weak":0,"estimate":0,"unchecked":0}},{"gate":"quality","passed":true,"findings":[],"score":9,"marks":[{"criterion":"Completeness","mark":9,"reason":"Scripted."},{"criterion":"Instructions","mark":9,"reason":"Scripted."},{"criterion":"Sourcing","mark":9,"reason":"Scripted."},{"criterion":"Clarity","mark":9,"reason":"Scripted."},{"criterion":"Economy","mark":9,"reason":"Scripted."}]}]', NULL, '"Revenue was $48.2 million."', NULL);
INSERT INTO gatework.results VALUES ('half', 'ok', NULL, 0, NULL, '[]', NULL, '"approved"', NULL);
INSERT INTO gatework.results VALUES ('half', 'region[0]', NULL, 0, NULL, '[{"gate":"output","passed":true,"findings":[]}]', '[["north.log",{"kind":"file","hash":"0de53ab3c043ea1f5a860e05a12b4319c6900d6df81c11c9894ed4103ab512b9","size":6,"mode":420}]]', '""', NULL);
INSERT INTO gatework.results VALUES ('half', 'region[1]', NULL, 0, '/project/.gatework/runs/half/region.1@1/workspace', '[]', NULL, NULL, NULL);
INSERT INTO gatework.results VALUES ('half', 'turns', NULL, 0, '/project/.gatework/runs/half/turns@1/workspace', '[]', NULL, NULL, NULL);
INSERT INTO gatework.runs VALUES ('half', 'half', 'paused', NULL, 1, 10000000000, 13787900, 53, 1799074644899, 1799074649461, 0, 1, 'default (scripted)');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 1, NULL, 1799074645737, '{"type":"api-request-route","provider":"customEndpoint","credential":"key","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 2, NULL, 1799074645852, '{"type":"queue-operation","operation":"enqueue","timestamp":"2027-01-04T14:57:25.702Z","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","content":"Read figures.txt."}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 3, NULL, 1799074645852, '{"type":"queue-operation","operation":"dequeue","timestamp":"2027-01-04T14:57:25.704Z","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 4, 'a0178b03-a9da-46dc-8840-fdbf370b25b5', 1799074645852, '{"parentUuid":null,"isSidechain":false,"promptId":"3db51cf5-ed2c-4a9e-95a5-3e33f2d679a6","type":"user","message":{"role":"user","content":"Read figures.txt."},"uuid":"a0178b03-a9da-46dc-8840-fdbf370b25b5","timestamp":"2027-01-04T14:57:25.708Z","permissionMode":"dontAsk","promptSource":"sdk","queueSkipSlashCommands":true,"sentAtMs":1799074645697,"rowSource":"local","turnOrigin":"sdk","turnPromptId":"3db51cf5-ed2c-4a9e-95a5-3e33f2d679a6","turnPosition":{"promptIndex":0,"turnIndex":1},"queueSkipAttachments":true,"hostSaysNotTyped":true,"turnAttributionKey":"a0178b03-a9da-46dc-8840-fdbf370b25b5","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 5, '9988e12f-9aad-47c1-8784-457c08088e35', 1799074645852, '{"parentUuid":"a0178b03-a9da-46dc-8840-fdbf370b25b5","isSidechain":false,"attachment":{"type":"environment","snapshot":{"workingDirectory":"/project/.gatework/runs/half/read@1/workspace","isWorktree":false,"isGitRepo":false,"additionalWorkingDirectories":[],"platform":"linux","shell":"bash","osVersion":"Linux"}},"type":"attachment","uuid":"9988e12f-9aad-47c1-8784-457c08088e35","timestamp":"2027-01-04T14:57:25.721Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 6, 'f7524c4d-d4a9-473c-808f-fd35d21ea93e', 1799074645852, '{"parentUuid":"9988e12f-9aad-47c1-8784-457c08088e35","isSidechain":false,"attachment":{"type":"model","identity":{"modelId":"claude-sonnet-5-6","marketingName":"Sonnet 5.6","knowledgeCutoff":"October 2026"},"text":"Left out."},"type":"attachment","uuid":"f7524c4d-d4a9-473c-808f-fd35d21ea93e","timestamp":"2027-01-04T14:57:25.721Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 7, NULL, 1799074645852, '{"type":"atis-latch","atis":"","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 8, '75cf3d34-53e1-4a82-971d-f3331ca53173', 1799074645852, '{"parentUuid":"f7524c4d-d4a9-473c-808f-fd35d21ea93e","isSidechain":false,"attachment":{"type":"session_context","context":{}},"type":"attachment","uuid":"75cf3d34-53e1-4a82-971d-f3331ca53173","timestamp":"2027-01-04T14:57:25.738Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 9, '269141df-e084-4d8f-ae96-1f82105a58ec', 1799074645852, '{"parentUuid":"75cf3d34-53e1-4a82-971d-f3331ca53173","isSidechain":false,"attachment":{"type":"date","date":"2027-01-04"},"type":"attachment","uuid":"269141df-e084-4d8f-ae96-1f82105a58ec","timestamp":"2027-01-04T14:57:25.738Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 10, '6fd44c21-787f-4b64-8153-a4ef7b78aa5b', 1799074645852, '{"parentUuid":"269141df-e084-4d8f-ae96-1f82105a58ec","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"reminderFold":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"6fd44c21-787f-4b64-8153-a4ef7b78aa5b","timestamp":"2027-01-04T14:57:25.743Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 11, NULL, 1799074645853, '{"type":"tools-used","tools":["Read"],"sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 6, '56a0a54c-8d95-4c39-920b-21b9b5e86cdd', 1799074648791, '{"parentUuid":"134141f2-3b69-46f8-9a8e-8d7192017a5e","isSidechain":false,"attachment":{"type":"model","identity":{"modelId":"claude-sonnet-5-6","marketingName":"Sonnet 5.6","knowledgeCutoff":"October 2026"},"text":"Left out."},"type":"attachment","uuid":"56a0a54c-8d95-4c39-920b-21b9b5e86cdd","timestamp":"2027-01-04T14:57:28.681Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 7, NULL, 1799074648791, '{"type":"atis-latch","atis":"","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 12, 'cbe351b3-012b-471c-b6ff-37236a8891e9', 1799074645853, '{"parentUuid":"6fd44c21-787f-4b64-8153-a4ef7b78aa5b","isSidechain":false,"message":{"id":"msg_f5c2ccd25178460899a049a6402bb68f","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_9e73936257d14fb1aba1853efd04c23c","name":"Read","input":{"file_path":"figures.txt"}}],"stop_reason":"tool_use","usage":{"input_tokens":195,"cache_creation_input_tokens":1457,"cache_read_input_tokens":0,"output_tokens":14,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":1457},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"toolInputStreamMs":1,"apiBlockIndex":0,"requestRef":"d677ab93-834a-44ea-9e0b-fc6a89d7eb3d","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"cbe351b3-012b-471c-b6ff-37236a8891e9","timestamp":"2027-01-04T14:57:25.818Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 13, '169d6079-d358-4c5f-a6bd-1adaac0d6b5b', 1799074646002, '{"parentUuid":"cbe351b3-012b-471c-b6ff-37236a8891e9","isSidechain":false,"promptId":"3db51cf5-ed2c-4a9e-95a5-3e33f2d679a6","type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_9e73936257d14fb1aba1853efd04c23c","type":"tool_result","content":"1\tRevenue was $48.2 million.\n2\t"}]},"uuid":"169d6079-d358-4c5f-a6bd-1adaac0d6b5b","timestamp":"2027-01-04T14:57:25.892Z","toolUseResult":{"type":"text","file":{"filePath":"figures.txt","content":"Revenue was $48.2 million.\n","numLines":2,"startLine":1,"totalLines":2}},"sourceToolAssistantUUID":"cbe351b3-012b-471c-b6ff-37236a8891e9","toolResultScreened":false,"permissionDecision":{"decision":"accept","source":"hook","reasonType":"hook"},"userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 14, '6f0bde96-aa73-4ee8-aa84-24526b3ea8e2', 1799074646002, '{"parentUuid":"169d6079-d358-4c5f-a6bd-1adaac0d6b5b","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"tools":[{"name":"Bash","description":"Left out.","schema":{"name":"Bash","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"command":{"description":"Left out.","type":"string"},"timeout":{"description":"Left out.","type":"number"},"description":{"description":"Left out.","type":"string"},"dangerouslyDisableSandbox":{"description":"Left out.","type":"boolean"}},"required":["command"],"additionalProperties":false}}},{"name":"Read","description":"Left out.","schema":{"name":"Read","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"file_path":{"description":"Left out.","type":"string"},"offset":{"description":"Left out.","type":"integer","minimum":0,"maximum":9007199254740991},"limit":{"description":"Left out.","type":"integer","exclusiveMinimum":0,"maximum":9007199254740991},"pages":{"description":"Left out.","type":"string"},"allow_large":{"description":"Left out.","type":"boolean"}},"required":["file_path"],"additionalProperties":false}}}],"cliPrefix":"You are a Claude agent, built on Anthropic''s Claude Agent SDK.","reminderFold":false,"systemTurns":true,"toolChangeHeader":true,"inlineTools":false,"keptReminders":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"6f0bde96-aa73-4ee8-aa84-24526b3ea8e2","timestamp":"2027-01-04T14:57:25.896Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', '851bea09-fca7-44d6-b40c-216da08ed41d', '', 15, 'e8f2fbdd-8120-4754-aba5-434a7798b4e1', 1799074646054, '{"parentUuid":"6f0bde96-aa73-4ee8-aa84-24526b3ea8e2","isSidechain":false,"message":{"id":"msg_e08e0b09d7e444beb1d61f84bd105483","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"text","text":"Revenue was $48.2 million."}],"stop_reason":"end_turn","usage":{"input_tokens":206,"cache_creation_input_tokens":59,"cache_read_input_tokens":1457,"output_tokens":7,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":59},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"apiBlockIndex":0,"requestRef":"c037a579-e365-4f8c-bbb6-6e74ce3cc816","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"e8f2fbdd-8120-4754-aba5-434a7798b4e1","timestamp":"2027-01-04T14:57:26.028Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"851bea09-fca7-44d6-b40c-216da08ed41d","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 1, NULL, 1799074648702, '{"type":"api-request-route","provider":"customEndpoint","credential":"key","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 2, NULL, 1799074648791, '{"type":"queue-operation","operation":"enqueue","timestamp":"2027-01-04T14:57:28.666Z","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","content":"Keep a log."}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 3, NULL, 1799074648791, '{"type":"queue-operation","operation":"dequeue","timestamp":"2027-01-04T14:57:28.667Z","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 4, 'fc083e20-01d7-410a-8680-089c66188bd5', 1799074648791, '{"parentUuid":null,"isSidechain":false,"promptId":"93adf8e1-a6e0-4b3b-a949-3fc56234dda7","type":"user","message":{"role":"user","content":"Keep a log."},"uuid":"fc083e20-01d7-410a-8680-089c66188bd5","timestamp":"2027-01-04T14:57:28.672Z","permissionMode":"dontAsk","promptSource":"sdk","queueSkipSlashCommands":true,"sentAtMs":1799074648664,"rowSource":"local","turnOrigin":"sdk","turnPromptId":"93adf8e1-a6e0-4b3b-a949-3fc56234dda7","turnPosition":{"promptIndex":0,"turnIndex":1},"queueSkipAttachments":true,"hostSaysNotTyped":true,"turnAttributionKey":"fc083e20-01d7-410a-8680-089c66188bd5","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 5, '134141f2-3b69-46f8-9a8e-8d7192017a5e', 1799074648791, '{"parentUuid":"fc083e20-01d7-410a-8680-089c66188bd5","isSidechain":false,"attachment":{"type":"environment","snapshot":{"workingDirectory":"/project/.gatework/runs/half/turns@1/workspace","isWorktree":false,"isGitRepo":false,"additionalWorkingDirectories":[],"platform":"linux","shell":"bash","osVersion":"Linux"}},"type":"attachment","uuid":"134141f2-3b69-46f8-9a8e-8d7192017a5e","timestamp":"2027-01-04T14:57:28.681Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 8, '633aa722-16d1-4a25-b8f4-f321425b8565', 1799074648791, '{"parentUuid":"56a0a54c-8d95-4c39-920b-21b9b5e86cdd","isSidechain":false,"attachment":{"type":"session_context","context":{}},"type":"attachment","uuid":"633aa722-16d1-4a25-b8f4-f321425b8565","timestamp":"2027-01-04T14:57:28.699Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 9, '41f40f19-177e-4835-9a03-ff8e09aa03f3', 1799074648791, '{"parentUuid":"633aa722-16d1-4a25-b8f4-f321425b8565","isSidechain":false,"attachment":{"type":"date","date":"2027-01-04"},"type":"attachment","uuid":"41f40f19-177e-4835-9a03-ff8e09aa03f3","timestamp":"2027-01-04T14:57:28.700Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 10, '02781faf-d391-41e1-938e-762228013f20', 1799074648791, '{"parentUuid":"41f40f19-177e-4835-9a03-ff8e09aa03f3","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"reminderFold":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"02781faf-d391-41e1-938e-762228013f20","timestamp":"2027-01-04T14:57:28.702Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 11, NULL, 1799074648849, '{"type":"call-started","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","timestamp":"2027-01-04T14:57:28.832Z","toolUseId":"toolu_4cade5c512a942409f461102e76118f1","name":"Bash","input":{"command":"echo 1 >> turns.log"},"promptUuid":"fc083e20-01d7-410a-8680-089c66188bd5","lastRowUuid":"fc083e20-01d7-410a-8680-089c66188bd5"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 12, NULL, 1799074648929, '{"type":"tools-used","tools":["Bash"],"sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 13, '382acca7-541f-4d32-adf6-67abb1a5a6a9', 1799074648929, '{"parentUuid":"02781faf-d391-41e1-938e-762228013f20","isSidechain":false,"message":{"id":"msg_c206662dfd92449c8d755f2ea7c856ed","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_4cade5c512a942409f461102e76118f1","name":"Bash","input":{"command":"echo 1 >> turns.log"}}],"stop_reason":"tool_use","usage":{"input_tokens":194,"cache_creation_input_tokens":1457,"cache_read_input_tokens":0,"output_tokens":15,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":1457},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"toolInputStreamMs":1,"apiBlockIndex":0,"requestRef":"03ebff5e-78f3-4c6e-88f2-101daf2ec9cc","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"382acca7-541f-4d32-adf6-67abb1a5a6a9","timestamp":"2027-01-04T14:57:28.796Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 14, '4127af92-f40f-47ed-9d08-b05f916e45ec', 1799074648929, '{"parentUuid":"382acca7-541f-4d32-adf6-67abb1a5a6a9","isSidechain":false,"promptId":"93adf8e1-a6e0-4b3b-a949-3fc56234dda7","type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_4cade5c512a942409f461102e76118f1","type":"tool_result","content":"(Bash completed with no output)","is_error":false}]},"uuid":"4127af92-f40f-47ed-9d08-b05f916e45ec","timestamp":"2027-01-04T14:57:28.883Z","toolUseResult":{"stdout":"","stderr":"","interrupted":false,"isImage":false,"noOutputExpected":false},"sandboxed":false,"sourceToolAssistantUUID":"382acca7-541f-4d32-adf6-67abb1a5a6a9","toolResultScreened":false,"permissionDecision":{"decision":"accept","source":"hook","reasonType":"hook"},"userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 15, '015b1f9a-dc09-4693-8d38-7c703e95b2a8', 1799074648929, '{"parentUuid":"4127af92-f40f-47ed-9d08-b05f916e45ec","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"tools":[{"name":"Bash","description":"Left out.","schema":{"name":"Bash","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"command":{"description":"Left out.","type":"string"},"timeout":{"description":"Left out.","type":"number"},"description":{"description":"Left out.","type":"string"},"dangerouslyDisableSandbox":{"description":"Left out.","type":"boolean"}},"required":["command"],"additionalProperties":false}}},{"name":"Read","description":"Left out.","schema":{"name":"Read","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"file_path":{"description":"Left out.","type":"string"},"offset":{"description":"Left out.","type":"integer","minimum":0,"maximum":9007199254740991},"limit":{"description":"Left out.","type":"integer","exclusiveMinimum":0,"maximum":9007199254740991},"pages":{"description":"Left out.","type":"string"},"allow_large":{"description":"Left out.","type":"boolean"}},"required":["file_path"],"additionalProperties":false}}}],"cliPrefix":"You are a Claude agent, built on Anthropic''s Claude Agent SDK.","reminderFold":false,"systemTurns":true,"toolChangeHeader":true,"inlineTools":false,"keptReminders":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"015b1f9a-dc09-4693-8d38-7c703e95b2a8","timestamp":"2027-01-04T14:57:28.886Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 16, NULL, 1799074648974, '{"type":"call-started","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","timestamp":"2027-01-04T14:57:28.968Z","toolUseId":"toolu_53b1ff63bbf146dd84c458d216f5247a","name":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"},"promptUuid":"fc083e20-01d7-410a-8680-089c66188bd5","lastRowUuid":"4127af92-f40f-47ed-9d08-b05f916e45ec"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '3384c2f5-550d-48f1-9319-54f53b8fe01b', '', 17, '4be116a4-3b25-4847-a5bc-d3221fcd6416', 1799074649065, '{"parentUuid":"015b1f9a-dc09-4693-8d38-7c703e95b2a8","isSidechain":false,"message":{"id":"msg_c8fc159b444a4fa8b2c02e6ab3dcdb1a","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_53b1ff63bbf146dd84c458d216f5247a","name":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"}}],"stop_reason":"tool_use","usage":{"input_tokens":204,"cache_creation_input_tokens":64,"cache_read_input_tokens":1457,"output_tokens":22,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":64},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"toolInputStreamMs":1,"apiBlockIndex":0,"requestRef":"8c89cb5f-9fa3-4732-89a0-1c7efbcb8bba","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"4be116a4-3b25-4847-a5bc-d3221fcd6416","timestamp":"2027-01-04T14:57:28.949Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"3384c2f5-550d-48f1-9319-54f53b8fe01b","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.spending VALUES ('default (scripted)', 20822, 'half', 'quality', 'claude-sonnet-5-6', 1904000, 0, 1);
INSERT INTO gatework.spending VALUES ('default (scripted)', 20822, 'half', 'facts', 'claude-sonnet-5-6', 1822000, 0, 1);
INSERT INTO gatework.spending VALUES ('default (scripted)', 20822, 'half', 'agent', 'claude-sonnet-5-6', 10061900, 0, 4);
INSERT INTO gatework.steps VALUES ('half', 'sum', 'sum', NULL, NULL, 'pending', NULL, 2, 0, 0, NULL, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'all', 'all', NULL, NULL, 'pending', NULL, 1, 0, 0, NULL, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'fetch', 'fetch', NULL, NULL, 'passed', NULL, 0, 1, 0, NULL, NULL, 0, 1799074644988, 1799074645128, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'read', 'read', NULL, NULL, 'passed', NULL, 0, 1, 0, NULL, NULL, 8673700, 1799074645135, 1799074646460, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'ok', 'ok', NULL, NULL, 'passed', NULL, 0, 1, 0, NULL, NULL, 0, 1799074646466, 1799074647604, 0, '1 origin linux', NULL, '{"action":"approved","by":"operator","subject":"bc771680ae51d7f4b7f079b706513eb8a525b8789598a7841a9b7ce5a958f4c4"}', 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'region[0]', 'region', 0, '"north"', 'passed', NULL, 0, 1, 0, NULL, NULL, 0, 1799074647848, 1799074648495, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'region', 'region', NULL, NULL, 'running', NULL, 1, 1, 0, NULL, NULL, 0, 1799074647736, NULL, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'region[1]', 'region', 1, '"south"', 'pending', 'It was paused, and carries on from here.', 0, 1, 0, NULL, NULL, 0, 1799074647848, NULL, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'turns', 'turns', NULL, NULL, 'pending', 'It was paused, and carries on from here.', 0, 1, 0, NULL, NULL, 5114200, 1799074647736, NULL, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.store_version VALUES (4);
SELECT pg_catalog.setval('gatework.runs_queue_number_seq', 1, true);
ALTER TABLE ONLY gatework.blob_uses
    ADD CONSTRAINT blob_uses_key PRIMARY KEY (run_id, hash);
ALTER TABLE ONLY gatework.blobs
    ADD CONSTRAINT blobs_key PRIMARY KEY (hash, part);
ALTER TABLE ONLY gatework.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY gatework.checkpoints
    ADD CONSTRAINT checkpoints_key PRIMARY KEY (run_id, step_id, key);
ALTER TABLE ONLY gatework.cursors
    ADD CONSTRAINT cursors_key PRIMARY KEY (run_id, listener);
ALTER TABLE ONLY gatework.definitions
    ADD CONSTRAINT definitions_key PRIMARY KEY (run_id);
ALTER TABLE ONLY gatework.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY gatework.events
    ADD CONSTRAINT events_key PRIMARY KEY (run_id, seq);
ALTER TABLE ONLY gatework.evidence
    ADD CONSTRAINT evidence_key PRIMARY KEY (run_id, step_id, "position");
ALTER TABLE ONLY gatework.listeners
    ADD CONSTRAINT listeners_pkey PRIMARY KEY (name);
ALTER TABLE ONLY gatework.messages
    ADD CONSTRAINT messages_key PRIMARY KEY (run_id, step_id, seq);
ALTER TABLE ONLY gatework.payers
    ADD CONSTRAINT payers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY gatework.rate_limits
    ADD CONSTRAINT rate_limits_key PRIMARY KEY (key, model);
ALTER TABLE ONLY gatework.results
    ADD CONSTRAINT results_key PRIMARY KEY (run_id, step_id);
ALTER TABLE ONLY gatework.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY gatework.session_entries
    ADD CONSTRAINT session_entries_key PRIMARY KEY (project_key, session_id, subpath, "position");
ALTER TABLE ONLY gatework.session_entries
    ADD CONSTRAINT session_entries_uuid UNIQUE (project_key, session_id, subpath, uuid);
ALTER TABLE ONLY gatework.spending
    ADD CONSTRAINT spending_parts PRIMARY KEY (payer, day, run_id, role, model);
ALTER TABLE ONLY gatework.steps
    ADD CONSTRAINT steps_key PRIMARY KEY (run_id, id);
ALTER TABLE ONLY gatework.ticks
    ADD CONSTRAINT ticks_key PRIMARY KEY (schedule, due_at);
ALTER TABLE ONLY gatework.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY gatework.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY gatework.withdrawals
    ADD CONSTRAINT withdrawals_key PRIMARY KEY (run_id, seq);
CREATE INDEX blob_uses_by_hash ON gatework.blob_uses USING btree (hash);
CREATE INDEX calls_by_state ON gatework.calls USING btree (run_id, state);
CREATE INDEX calls_held ON gatework.calls USING btree (run_id) WHERE (state = 'held'::text);
CREATE INDEX deliveries_by_run ON gatework.deliveries USING btree (run_id);
CREATE INDEX deliveries_due ON gatework.deliveries USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX memories_owner ON gatework.memories USING btree (payer, workflow, agent, at);
CREATE INDEX results_to_publish ON gatework.results USING btree (run_id, publish_seq) WHERE (publish_seq IS NOT NULL);
CREATE INDEX runs_by_start ON gatework.runs USING btree (started_at);
CREATE INDEX runs_by_status ON gatework.runs USING btree (status);
CREATE INDEX steps_by_name ON gatework.steps USING btree (name, run_id, item_index);
CREATE INDEX steps_waiting ON gatework.steps USING btree (run_id) WHERE (status = 'waiting'::text);
ALTER TABLE ONLY gatework.calls
    ADD CONSTRAINT calls_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.checkpoints
    ADD CONSTRAINT checkpoints_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.cursors
    ADD CONSTRAINT cursors_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.definitions
    ADD CONSTRAINT definitions_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.deliveries
    ADD CONSTRAINT deliveries_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.events
    ADD CONSTRAINT events_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.evidence
    ADD CONSTRAINT evidence_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.messages
    ADD CONSTRAINT messages_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.results
    ADD CONSTRAINT results_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.steps
    ADD CONSTRAINT steps_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.withdrawals
    ADD CONSTRAINT withdrawals_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;


INSERT INTO gatework_queue.job (name, data, priority, group_id, retry_limit, heartbeat_seconds) VALUES ('steps', '{"stepId": "region[1]"}', '1', 'region', '2147483647', '10');
INSERT INTO gatework_queue.job (name, data, priority, group_id, retry_limit, heartbeat_seconds) VALUES ('steps', '{"stepId": "turns"}', '1', 'turns', '2147483647', '10');
