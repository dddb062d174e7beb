-- A paused, half-finished run, as store version 3 wrote it. It never changes.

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
    nanos bigint NOT NULL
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
INSERT INTO gatework.calls VALUES ('half', '0fb795c2-cf3a-452b-8ffc-22845832a0e0', 'read', 1, 'agent', 'claude-sonnet-5-6', 'exact', 371995250, 3444000, '{"input_tokens":1652,"output_tokens":14}', 1799067167384, NULL);
INSERT INTO gatework.calls VALUES ('half', 'e7bae3dd-5f14-4a75-982b-a57b75fd784a', 'read', 1, 'agent', 'claude-sonnet-5-6', 'exact', 360173000, 3514000, '{"input_tokens":1722,"output_tokens":7}', 1799067167585, NULL);
INSERT INTO gatework.calls VALUES ('half', 'f7acc21f-9494-4ae3-8c7e-7ea6f0d3aa9a', 'read', 1, 'quality', 'claude-sonnet-5-6', 'exact', 183959600, 1904000, '{"input_tokens":657,"output_tokens":59}', 1799067167789, NULL);
INSERT INTO gatework.calls VALUES ('half', '8c38e44b-fa26-457d-937e-e738b08779e1', 'read', 1, 'facts', 'claude-sonnet-5-6', 'exact', 184896800, 1816000, '{"input_tokens":763,"output_tokens":29}', 1799067168021, NULL);
INSERT INTO gatework.calls VALUES ('half', 'ed57fd79-d5ec-466b-85b0-62c8c2e961dd', 'turns', 1, 'agent', 'claude-sonnet-5-6', 'exact', 371981500, 3452000, '{"input_tokens":1651,"output_tokens":15}', 1799067170451, NULL);
INSERT INTO gatework.calls VALUES ('half', '4d0340d0-532c-4a0e-a150-16bd7b1c527a', 'turns', 1, 'agent', 'claude-sonnet-5-6', 'exact', 360225250, 3670000, '{"input_tokens":1725,"output_tokens":22}', 1799067170648, NULL);
INSERT INTO gatework.checkpoints VALUES ('half', 'read', 'thread agent', '{"sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","replies":[{"text":"Revenue was $48.2 million.","ending":"complete"}],"paid":[],"turns":0,"spilled":[],"folders":["/project/.gatework/runs/half/read@1"],"heard":0,"shellDir":"/project/.gatework/runs/half/read@1/workspace"}');
INSERT INTO gatework.checkpoints VALUES ('half', 'turns', 'thread agent', '{"sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","replies":[],"paid":[{"message":{"id":"msg_6c233ac344b9443d9b5b96dcd090cdde","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_bf74bc51db6d41448085337b2e0166ef","name":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"}}],"stop_reason":"tool_use","usage":{"input_tokens":1725,"output_tokens":22}},"wasCutByCap":false}],"turns":1,"spilled":[],"folders":["/project/.gatework/runs/half/turns@1"],"heard":0,"files":[["turns.log",{"kind":"file","hash":"4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865","size":2,"mode":420}]],"shellDir":"/project/.gatework/runs/half/turns@1/workspace"}');
INSERT INTO gatework.checkpoints VALUES ('half', 'turns', 'workedMs', '1460');
INSERT INTO gatework.definitions VALUES ('half', '{"name":"half","inputs":[],"capNanos":10000000000,"concurrency":8,"agents":[{"name":"default","prompt":"","model":"claude-sonnet-5-6","runtime":"direct","maxTokens":32000,"tools":[],"skills":[],"mounts":[],"env":{}},{"name":"reader","prompt":"","model":"claude-sonnet-5-6","runtime":"claude-code","maxTokens":32000,"tools":["Read","Bash"],"skills":[],"mounts":[],"env":{}}],"steps":[{"name":"fetch","needs":[],"output":{"type":"array"},"env":{},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"run","command":"cp \"$GATEWORK_WORKFLOW_DIR/figures.txt\" .; echo ''[\"north\", \"south\"]''"},{"name":"read","needs":[{"step":"fetch","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":3,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"prompt","agent":"reader","prompt":"Read figures.txt.","sandboxWaiver":"test"},{"name":"ok","needs":[{"step":"read","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"approval","question":"Go on?"},{"name":"region","needs":[{"step":"ok","allow":[]}],"each":"steps.fetch.output","env":{"R":"{{ item }}"},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"run","command":"[ $R = north ] || [ -n \"$TZ\" ] || sleep 60; echo $R > $R.log"},{"name":"turns","needs":[{"step":"ok","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":3,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"prompt","agent":"reader","prompt":"Keep a log.","sandboxWaiver":"test"},{"name":"sum","needs":[{"step":"region","allow":[]},{"step":"turns","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":3,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"prompt","agent":"default","prompt":"Sum up."},{"name":"all","needs":[{"step":"sum","allow":[]}],"env":{},"timeoutMs":3600000,"retry":{"attempts":1,"delayMs":2000},"gates":{"checks":[],"facts":{"files":["**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,json,jsonl,csv,tsv}","!**/{node_modules,.git,.venv}","!**/{package,package-lock,composer,tsconfig*,jsconfig,biome,.*rc}.json","!**/{requirements*,CMakeLists}.txt"],"votes":1},"quality":{"min":7},"repairs":3,"timeoutMs":600000},"kind":"run","command":"cat figures.txt north.log south.log > all.log"}],"judgeModel":"claude-sonnet-5-6","prices":{}}', '{}', '[["workflow/figures.txt",{"kind":"file","hash":"fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27","size":27,"mode":420}],["workflow/half.json",{"kind":"file","hash":"cb6f285c5284068ac8bf27e15f6db8b29ff08d177dc7b421a4e4802cff982865","size":671,"mode":420}],["workflow/script.json",{"kind":"file","hash":"34bc7a22499e1fc28baf5c671d5e543f5ccd6d1664a9d3e8f81b9f0cf93267c8","size":298,"mode":420}]]', '{"steps":{"read":[{"tool":"Read","input":{"file_path":"figures.txt"}},{"say":"Revenue was $48.2 million."}],"turns":[{"tool":"Bash","input":{"command":"echo 1 >> turns.log"}},{"tool":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"}},{"say":"Done."}],"sum":[{"say":"Revenue was $48.2 million."}]}}', 'artifacts/half', '{"host":"origin","cwd":"/project","file":"half.json","scriptFile":"script.json","inputs":{}}', '{"id":"default","caps":{},"mcpTools":["*"],"approve":[]}');
INSERT INTO gatework.events VALUES ('half', 2, 1799067166521, 'fetch', 'step.started', '{"attempt":1}', '90e49d54f832fcb46a907a306ff7d4718b97cd7c85cb3d0822b0ac59394b511b');
INSERT INTO gatework.events VALUES ('half', 3, 1799067166636, 'fetch', 'command.exited', '{"exitCode":0,"stdout":{"text":"[\"north\", \"south\"]\n"},"stderr":{"text":""}}', 'caf17d8440e14e4ba010ce5050cc766c4f25dbed6a7ad948c1b4c4c87cab8c65');
INSERT INTO gatework.events VALUES ('half', 4, 1799067166659, 'fetch', 'gate.ended', '{"subject":"f42668c71a3b5fe8d0089647cf3996f0008bbe75ee08d0b4793fa92da434a8b7","gate":"output","passed":true,"findings":[]}', '14950c3e00405d287a032ed9f97b242282c43374981d998e6faecc3015c953e9');
INSERT INTO gatework.events VALUES ('half', 5, 1799067166693, 'fetch', 'step.ended', '{"status":"passed"}', 'dc6221df742b80c2d80556ad07f92b6bc9bbea740583d8ba0f6b307825d74d46');
INSERT INTO gatework.events VALUES ('half', 6, 1799067166705, 'read', 'step.started', '{"attempt":1,"agent":"reader"}', '0d4e607fdcc69ee6f84fa8d98595aa2d6a43fcc8546122b8675d401ad68872fc');
INSERT INTO gatework.events VALUES ('half', 7, 1799067166726, 'fetch', 'artifacts.published', '{"files":1}', '40c9b893135db1c981986baa2527cf07193909ae682ee49cd65bba0f96ff3321');
INSERT INTO gatework.events VALUES ('half', 8, 1799067166990, 'read', 'agent.prompted', '{"agent":"reader","text":"Read figures.txt."}', '1d576fd44b788e4e1894e572e9f76802f9271c688eb0662174b859cbab78cc59');
INSERT INTO gatework.events VALUES ('half', 9, 1799067167382, 'read', 'call.held', '{"callId":"0fb795c2-cf3a-452b-8ffc-22845832a0e0","role":"agent","model":"claude-sonnet-5-6","holdNanos":371995250,"maxTokens":32000,"askedTokens":32000}', 'a82f42a01da47880d91c428a060f8371c8e05597a483632eabbe58ceaa2b31f7');
INSERT INTO gatework.events VALUES ('half', 10, 1799067167409, 'read', 'call.settled', '{"callId":"0fb795c2-cf3a-452b-8ffc-22845832a0e0","charge":"exact","costNanos":3444000}', '51f401aa816607a6759b922ae52002e2a11a436a59f1bb7016ca6ebca65095e5');
INSERT INTO gatework.events VALUES ('half', 11, 1799067167463, 'read', 'tool.call.pre', '{"toolUseId":"toolu_25da8081377f41cf82dedabb17989a18","tool":"Read","summary":"figures.txt","input":{"text":"{\"file_path\":\"/project/.gatework/runs/half/read@1/workspace/figures.txt\"}"}}', '2fc740e55ef52b4dd02c206fd3071c9bf645118c8558ec99f284297bac37ee13');
INSERT INTO gatework.events VALUES ('half', 13, 1799067167585, 'read', 'call.held', '{"callId":"e7bae3dd-5f14-4a75-982b-a57b75fd784a","role":"agent","model":"claude-sonnet-5-6","holdNanos":360173000,"maxTokens":32000,"askedTokens":32000}', '035a1a59ca23c76c962e717d2694bbf7e3ee7b97cec0bf31ff21cd88df78e7ae');
INSERT INTO gatework.events VALUES ('half', 14, 1799067167604, 'read', 'call.settled', '{"callId":"e7bae3dd-5f14-4a75-982b-a57b75fd784a","charge":"exact","costNanos":3514000}', 'aa18064993e72584e9005eec96e9416d2989407bd0c429be053838aa43f605c9');
INSERT INTO gatework.events VALUES ('half', 15, 1799067167694, 'read', 'agent.replied', '{"agent":"reader","text":"Revenue was $48.2 million."}', 'bb7e8cc69c092d23ec44c9b07d3bb15749011f1db640e5362a4547e7e1f0d505');
INSERT INTO gatework.events VALUES ('half', 16, 1799067167705, 'read', 'gate.ended', '{"subject":"cfd8204a983e8b00924995be6d720e979a09b66092fef2854705bb3dd224d13a","gate":"output","passed":true,"findings":[]}', '3472296920af31c299c29e7b343cf24f9aca16642128aabf69db473fda0d3883');
INSERT INTO gatework.events VALUES ('half', 17, 1799067167726, 'read', 'gate.started', '{"gate":"facts"}', '1d9dcb338f2a72e24adbb115a3731ab4a5a19f34aa6221fdcce259cfd60df5d0');
INSERT INTO gatework.events VALUES ('half', 18, 1799067167765, 'read', 'gate.started', '{"gate":"quality"}', 'bda8c4f2a07bbbdc5f4e742f0cf60905bf7c30ff39c65fb11ca94b552c503f9a');
INSERT INTO gatework.events VALUES ('half', 19, 1799067167786, 'read', 'call.held', '{"callId":"f7acc21f-9494-4ae3-8c7e-7ea6f0d3aa9a","role":"quality","model":"claude-sonnet-5-6","holdNanos":183959600,"maxTokens":16000,"askedTokens":16000}', '248ee67f6730d00246166a1e46edfc4a29ac72cea61e6d0fdf5eeb06d0ab01fc');
INSERT INTO gatework.events VALUES ('half', 20, 1799067168009, 'read', 'call.settled', '{"callId":"f7acc21f-9494-4ae3-8c7e-7ea6f0d3aa9a","charge":"exact","costNanos":1904000}', '5d6a166a7d361a079e8173b645b45ee61cb94226b88eedf9e51fc50daabd5d87');
INSERT INTO gatework.events VALUES ('half', 21, 1799067168020, 'read', 'call.held', '{"callId":"8c38e44b-fa26-457d-937e-e738b08779e1","role":"facts","model":"claude-sonnet-5-6","holdNanos":184896800,"maxTokens":16000,"askedTokens":16000}', '1cc299c44ce461ed33f51f4a854ea9637688365bd45b60f121bd7d2c203656b4');
INSERT INTO gatework.events VALUES ('half', 22, 1799067168023, 'read', 'gate.ended', '{"subject":"cfd8204a983e8b00924995be6d720e979a09b66092fef2854705bb3dd224d13a","gate":"quality","passed":true,"findings":[],"score":9,"marks":[{"criterion":"Completeness","mark":9,"reason":"Scripted."},{"criterion":"Instructions","mark":9,"reason":"Scripted."},{"criterion":"Sourcing","mark":9,"reason":"Scripted."},{"criterion":"Clarity","mark":9,"reason":"Scripted."},{"criterion":"Economy","mark":9,"reason":"Scripted."}]}', '54ec6fc8c4484134b56314f07a818c56255210686c87c48d67afe7581bfd590c');
INSERT INTO gatework.events VALUES ('half', 23, 1799067168049, 'read', 'call.settled', '{"callId":"8c38e44b-fa26-457d-937e-e738b08779e1","charge":"exact","costNanos":1816000}', 'eb14fa15e01aed8ee1bd9adb9dba355c21cf98646c516ce66ade9dd469baa378');
INSERT INTO gatework.events VALUES ('half', 24, 1799067168067, 'read', 'gate.ended', '{"subject":"cfd8204a983e8b00924995be6d720e979a09b66092fef2854705bb3dd224d13a","gate":"facts","passed":true,"findings":[],"coverage":{"verified":1,"weak":0,"estimate":0,"unchecked":0}}', 'f49ca3f73c75a8c5a6090da0d2edf8236ddde1ec8e413537d7a39111da92f079');
INSERT INTO gatework.events VALUES ('half', 25, 1799067168137, 'read', 'step.ended', '{"status":"passed"}', '4e2a7c499a73418e56b681ed3d15eb36f47f8597b53dbef4ba3fbcd8d66e2f8a');
INSERT INTO gatework.events VALUES ('half', 26, 1799067168158, 'ok', 'step.started', '{"attempt":1}', '10f2f0e714401a2921b7d34588137d2e4836d3103a8229869e726151049dc26b');
INSERT INTO gatework.events VALUES ('half', 27, 1799067168192, 'ok', 'step.ended', '{"status":"waiting","reason":"Go on?"}', 'c2d9b8a7fe338c9e8ec14ea984f3786cf43a3f2a15f7828bd933cc1e3cf106cc');
INSERT INTO gatework.events VALUES ('half', 28, 1799067168232, NULL, 'run.ended', '{"status":"waiting","costNanos":10678000}', '0134c0a53455b77d21f26defd099756252677efe5fb19114867a3964716e9e4a');
INSERT INTO gatework.events VALUES ('half', 29, 1799067169493, 'ok', 'step.decided', '{"action":"approved","by":"operator","subject":"bc771680ae51d7f4b7f079b706513eb8a525b8789598a7841a9b7ce5a958f4c4"}', 'b45157113c93e585d47783dcc6bff9496cab1ae8566deca50637af90134ec8e4');
INSERT INTO gatework.events VALUES ('half', 30, 1799067169503, NULL, 'run.resumed', '{"capNanos":10000000000}', 'df4be411d5f264f78aac1ffff7fe096cb736e967c9ea2c4431007203dc574511');
INSERT INTO gatework.events VALUES ('half', 31, 1799067169511, 'ok', 'step.ended', '{"status":"passed"}', '52a478f7d7ac4b5461728c505b6beb519028bbd403227d6431c03f1b7ceef8ec');
INSERT INTO gatework.events VALUES ('half', 32, 1799067169583, 'region', 'step.started', '{"attempt":1}', 'e793519083d8d46882baeb6680f5db0e7de91a0fd5492842234eef72b6ad5638');
INSERT INTO gatework.events VALUES ('half', 33, 1799067169583, 'turns', 'step.started', '{"attempt":1,"agent":"reader"}', 'ca92aacb7a4a9e493a30c8fd4f486451f58c90bf3670cd7b8c4ae516d32bf162');
INSERT INTO gatework.events VALUES ('half', 34, 1799067169622, 'region', 'step.expanded', '{"instances":2}', 'a9223dc6dfea1eeb64427803953f05f3ecf0ad144a811721a25f3d47acc079d3');
INSERT INTO gatework.events VALUES ('half', 35, 1799067169668, 'region[0]', 'step.started', '{"attempt":1}', '30f60a80e49768435737da4f94f46a9649670ec914185df68672dac7066b6787');
INSERT INTO gatework.events VALUES ('half', 36, 1799067169668, 'region[1]', 'step.started', '{"attempt":1}', '81f994e08a04584ce6aa43095e3d35f5756be29d7a241cd679610a8df044d3a5');
INSERT INTO gatework.events VALUES ('half', 1, 1799067166366, NULL, 'run.started', '{"workflow":"half","principal":"default","capNanos":10000000000,"scripted":true}', 'd8debde479aabadf2a5b730dea60104994a6fbb3a89a2ffbae8d9817435824f6');
INSERT INTO gatework.events VALUES ('half', 12, 1799067167509, 'read', 'tool.call.post', '{"toolUseId":"toolu_25da8081377f41cf82dedabb17989a18","tool":"Read","result":{"text":"{\"type\":\"text\",\"file\":{\"filePath\":\"figures.txt\",\"content\":\"Revenue was $48.2 million.\\n\",\"numLines\":2,\"startLine\":1,\"totalLines\":2}}"}}', '8e1a4512298506e1619187398d28fbfe606b6baf6d936ee0624ec7b2c179116c');
INSERT INTO gatework.events VALUES ('half', 37, 1799067170081, 'region[0]', 'command.exited', '{"exitCode":0,"stdout":{"text":""},"stderr":{"text":""}}', '912cda8bcc5505ff90444a087997f8f236c3cd3576cc0e08d7ce136ef0352803');
INSERT INTO gatework.events VALUES ('half', 38, 1799067170115, 'region[0]', 'gate.ended', '{"subject":"c4d4069be3e5411cf5b55726052bb4c59573d7d9c17911185cf02221de319c4b","gate":"output","passed":true,"findings":[]}', '95de09c5078d22a94be6f267e191b6b387f901adfdd1ad5376884eba15d70fdf');
INSERT INTO gatework.events VALUES ('half', 39, 1799067170126, 'turns', 'agent.prompted', '{"agent":"reader","text":"Keep a log."}', '8209c3d50bd7f2a5382db77a598b98ce79a925d1675dbad1c669750eca7359a3');
INSERT INTO gatework.events VALUES ('half', 40, 1799067170133, 'region[0]', 'step.ended', '{"status":"passed"}', 'a7c548aa11ea0060856ea1890c738288c592834056489293c9cc21e926678551');
INSERT INTO gatework.events VALUES ('half', 41, 1799067170146, 'region[0]', 'artifacts.published', '{"files":1}', '94582252c7b314068b64fb2ca222cf17ffaaa1805c017cfc8919130e576ef50b');
INSERT INTO gatework.events VALUES ('half', 42, 1799067170448, 'turns', 'call.held', '{"callId":"ed57fd79-d5ec-466b-85b0-62c8c2e961dd","role":"agent","model":"claude-sonnet-5-6","holdNanos":371981500,"maxTokens":32000,"askedTokens":32000}', 'edac2d432e87317081c18ccbd15462ed224946b127861868c247dd54223dbcbe');
INSERT INTO gatework.events VALUES ('half', 43, 1799067170478, 'turns', 'call.settled', '{"callId":"ed57fd79-d5ec-466b-85b0-62c8c2e961dd","charge":"exact","costNanos":3452000}', 'f56137939f39e61b24ba7a1dbff1e6c935d58909160c4bd862a8a4d7b498ccd2');
INSERT INTO gatework.events VALUES ('half', 44, 1799067170496, 'turns', 'tool.call.pre', '{"toolUseId":"toolu_b40f14440c29423e8a25227468c6772b","tool":"Bash","summary":"echo 1 >> turns.log","input":{"text":"{\"command\":\"echo 1 >> turns.log\"}"}}', '53bb4ef478b1fd9bbaa770b2bef8fe0eb2c154d03a5c6e258dd0fc0297a99ae4');
INSERT INTO gatework.events VALUES ('half', 45, 1799067170591, 'turns', 'tool.call.post', '{"toolUseId":"toolu_b40f14440c29423e8a25227468c6772b","tool":"Bash","result":{"text":"{\"stdout\":\"\",\"stderr\":\"\",\"interrupted\":false,\"isImage\":false,\"noOutputExpected\":false}"}}', '4f5956f0e0b03a48b70e8aa29947954af18fb7f5c9c5e4e1096cb4d5774141a6');
INSERT INTO gatework.events VALUES ('half', 46, 1799067170647, 'turns', 'call.held', '{"callId":"4d0340d0-532c-4a0e-a150-16bd7b1c527a","role":"agent","model":"claude-sonnet-5-6","holdNanos":360225250,"maxTokens":32000,"askedTokens":32000}', '4cfe067ac3087034b24d05301550ac6de15a1e74779e2e29eb89b07974bdae03');
INSERT INTO gatework.events VALUES ('half', 47, 1799067170668, 'turns', 'call.settled', '{"callId":"4d0340d0-532c-4a0e-a150-16bd7b1c527a","charge":"exact","costNanos":3670000}', 'ed913a13df0011b78e4432b1148c6b67cc3b4862edd4d24be59a7ec7e92185eb');
INSERT INTO gatework.events VALUES ('half', 48, 1799067170713, 'turns', 'tool.call.pre', '{"toolUseId":"toolu_bf74bc51db6d41448085337b2e0166ef","tool":"Bash","summary":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log","input":{"text":"{\"command\":\"[ -n \\\"$TZ\\\" ] || sleep 60; echo 2 >> turns.log\"}"}}', '6e4e4541777db5694300e0ad36977eb21858e8bb6456888767704a9ff170ae03');
INSERT INTO gatework.events VALUES ('half', 49, 1799067170770, NULL, 'run.paused', '{"by":"operator"}', 'f85282e9191fc04aadf3efe54421bfac3df1acfa203577f9dc99ef7ef680f156');
INSERT INTO gatework.events VALUES ('half', 50, 1799067171099, 'turns', 'tool.call.error', '{"toolUseId":"toolu_bf74bc51db6d41448085337b2e0166ef","tool":"Bash","error":"It was stopped before it had ended."}', '96a43e352d456b242624875799927e901630f59a046f5f6e7afb17a42157a7d0');
INSERT INTO gatework.events VALUES ('half', 51, 1799067171124, 'region[1]', 'step.stopped', '{"reason":"It was paused, and carries on from here."}', '2933b45432b957bada4be93ef6f801bb66a0621e34d7b7a380f5977d6bd4a356');
INSERT INTO gatework.events VALUES ('half', 52, 1799067171142, 'turns', 'step.stopped', '{"reason":"It was paused, and carries on from here."}', 'ab52e2802ebef146b209e7f4142fc1eb910b635d83bcc2a572b3f62722b8dfd9');
INSERT INTO gatework.events VALUES ('half', 53, 1799067171164, NULL, 'run.ended', '{"status":"paused","costNanos":17800000}', 'e206b15579680d5c19faa745125344d5eb5346d25dd65dca92e40fe737fa6c85');
INSERT INTO gatework.evidence VALUES ('half', 'fetch', 0, 'computed', 'primary', '{"label":"step fetch","at":"2027-01-04T12:52:46.654Z"}', NULL, NULL, '87f0ba018bf061c61a03c801ebe7bdf7fff0fdad0608167370a1eee5e22c10d5');
INSERT INTO gatework.evidence VALUES ('half', 'read', 0, 'source', 'primary', '{"label":"the prompt of read"}', NULL, NULL, 'da0de8ec53ad0cccd37e077c94ab68540c3f8fa72c953fefb78433a731d224de');
INSERT INTO gatework.evidence VALUES ('half', 'read', 1, 'computed', 'primary', '{"label":"figures.txt","tool":"Read","arguments":"{\"file_path\":\"/project/.gatework/runs/half/read@1/workspace/figures.txt\"}","at":"2027-01-04T12:52:47.504Z"}', 'fetch', NULL, 'fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27');
INSERT INTO gatework.evidence VALUES ('half', 'read', 2, 'source', 'primary', '{"label":"the calendar"}', NULL, NULL, 'd01a580d28e9b379f817109aeea134285c15591cf99fa7067c459c99c00af3a1');
INSERT INTO gatework.evidence VALUES ('half', 'turns', 0, 'source', 'primary', '{"label":"the prompt of turns"}', NULL, NULL, '1573f8f696fc4d399d18670c17bc93818f24ca5fba5bc7673ad40bda734144f1');
INSERT INTO gatework.evidence VALUES ('half', 'turns', 1, 'model', 'primary', '{"label":"Bash"}', NULL, NULL, 'eea9e9169e0325922aae16bbc17ebf995c447901ed064e6028837aba3d29187a');
INSERT INTO gatework.evidence VALUES ('half', 'turns', 2, 'model', 'primary', '{"label":"Bash"}', NULL, NULL, 'f232633c5a2ce4d1521a87b74ad71268d19c825a581e24630b29a3f1e1d0c0a5');
INSERT INTO gatework.results VALUES ('half', 'fetch', NULL, 0, NULL, '[{"gate":"output","passed":true,"findings":[]}]', '[["figures.txt",{"kind":"file","hash":"fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27","size":27,"mode":420}]]', '["north","south"]', NULL);
INSERT INTO gatework.results VALUES ('half', 'read', NULL, 0, NULL, '[{"gate":"output","passed":true,"findings":[]},{"gate":"facts","passed":true,"findings":[],"claims":[{"where":"output:1","text":"Revenue was $48.2 million.","status":"verified","evidence":[{"origin":{"label":"figures.txt","tool":"Read","arguments":"{\"file_path\":\"/project/.gatework/runs/half/read@1/workspace/figures.txt\"}","at":"2027-01-04T12:52:47.504Z"},"tier":"primary","hash":"fef8da5d71826d50c5edbe3bc421fcc849d8516f00f18249035db1a23100ae27","quote":"Revenue was $48.2 million."}]}],"coverage":{"verified":1,"weak":0,"estimate":0,"unchecked":0}},{"gate":"quality","passed":true,"findings":[],"score":9,"marks":[{"criterion":"Completeness","mark":9,"reason":"Scripted."},{"criterion":"Instructions","mark":9,"reason":"Scripted."},{"criterion":"Sourcing","mark":9,"reason":"Scripted."},{"criterion":"Clarity","mark":9,"reason":"Scripted."},{"criterion":"Economy","mark":9,"reason":"Scripted."}]}]', NULL, '"Revenue was $48.2 million."', NULL);
INSERT INTO gatework.results VALUES ('half', 'ok', NULL, 0, NULL, '[]', NULL, '"approved"', NULL);
INSERT INTO gatework.results VALUES ('half', 'region[0]', NULL, 0, NULL, '[{"gate":"output","passed":true,"findings":[]}]', '[["north.log",{"kind":"file","hash":"0de53ab3c043ea1f5a860e05a12b4319c6900d6df81c11c9894ed4103ab512b9","size":6,"mode":420}]]', '""', NULL);
INSERT INTO gatework.results VALUES ('half', 'region[1]', NULL, 0, '/project/.gatework/runs/half/region.1@1/workspace', '[]', NULL, NULL, NULL);
INSERT INTO gatework.results VALUES ('half', 'turns', NULL, 0, '/project/.gatework/runs/half/turns@1/workspace', '[]', NULL, NULL, NULL);
INSERT INTO gatework.runs VALUES ('half', 'half', 'paused', NULL, 1, 10000000000, 17800000, 53, 1799067166356, 1799067171161, 0, 1, 'default (scripted)');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 1, NULL, 1799067167322, '{"type":"api-request-route","provider":"customEndpoint","credential":"key","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 2, NULL, 1799067167420, '{"type":"queue-operation","operation":"enqueue","timestamp":"2027-01-04T12:52:47.281Z","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","content":"Read figures.txt."}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 3, NULL, 1799067167420, '{"type":"queue-operation","operation":"dequeue","timestamp":"2027-01-04T12:52:47.282Z","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 4, 'dc0d8847-f300-47fe-8de6-37dad8836212', 1799067167420, '{"parentUuid":null,"isSidechain":false,"promptId":"eba29041-196e-4f8c-9791-b6f3a7bfc382","type":"user","message":{"role":"user","content":"Read figures.txt."},"uuid":"dc0d8847-f300-47fe-8de6-37dad8836212","timestamp":"2027-01-04T12:52:47.289Z","permissionMode":"dontAsk","promptSource":"sdk","queueSkipSlashCommands":true,"sentAtMs":1799067167267,"rowSource":"local","turnOrigin":"sdk","turnPromptId":"eba29041-196e-4f8c-9791-b6f3a7bfc382","turnPosition":{"promptIndex":0,"turnIndex":1},"queueSkipAttachments":true,"hostSaysNotTyped":true,"turnAttributionKey":"dc0d8847-f300-47fe-8de6-37dad8836212","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 5, 'a8d9ee39-5003-466a-bb27-2a6d77931a6b', 1799067167420, '{"parentUuid":"dc0d8847-f300-47fe-8de6-37dad8836212","isSidechain":false,"attachment":{"type":"environment","snapshot":{"workingDirectory":"/project/.gatework/runs/half/read@1/workspace","isWorktree":false,"isGitRepo":false,"additionalWorkingDirectories":[],"platform":"linux","shell":"bash","osVersion":"Linux"}},"type":"attachment","uuid":"a8d9ee39-5003-466a-bb27-2a6d77931a6b","timestamp":"2027-01-04T12:52:47.308Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 6, '299862b4-f52d-4583-908b-d3413306bd13', 1799067167420, '{"parentUuid":"a8d9ee39-5003-466a-bb27-2a6d77931a6b","isSidechain":false,"attachment":{"type":"model","identity":{"modelId":"claude-sonnet-5-6","marketingName":"Sonnet 5.6","knowledgeCutoff":"October 2026"},"text":"Left out."},"type":"attachment","uuid":"299862b4-f52d-4583-908b-d3413306bd13","timestamp":"2027-01-04T12:52:47.308Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 7, NULL, 1799067167420, '{"type":"atis-latch","atis":"","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 8, '41d42dcb-d6e2-493d-b6c9-9fb6094b3fa8', 1799067167420, '{"parentUuid":"299862b4-f52d-4583-908b-d3413306bd13","isSidechain":false,"attachment":{"type":"session_context","context":{}},"type":"attachment","uuid":"41d42dcb-d6e2-493d-b6c9-9fb6094b3fa8","timestamp":"2027-01-04T12:52:47.332Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 9, '1c77a3ca-f228-45ec-882e-d559da77c85c', 1799067167420, '{"parentUuid":"41d42dcb-d6e2-493d-b6c9-9fb6094b3fa8","isSidechain":false,"attachment":{"type":"date","date":"2027-01-04"},"type":"attachment","uuid":"1c77a3ca-f228-45ec-882e-d559da77c85c","timestamp":"2027-01-04T12:52:47.332Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 10, 'd4419730-c52d-4e60-8a87-c4071d6410bc', 1799067167420, '{"parentUuid":"1c77a3ca-f228-45ec-882e-d559da77c85c","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"reminderFold":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"d4419730-c52d-4e60-8a87-c4071d6410bc","timestamp":"2027-01-04T12:52:47.334Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 11, NULL, 1799067167578, '{"type":"tools-used","tools":["Read"],"sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 11, NULL, 1799067170543, '{"type":"call-started","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","timestamp":"2027-01-04T12:52:50.526Z","toolUseId":"toolu_b40f14440c29423e8a25227468c6772b","name":"Bash","input":{"command":"echo 1 >> turns.log"},"promptUuid":"3e51efc2-46d7-40aa-8526-d921a6440056","lastRowUuid":"3e51efc2-46d7-40aa-8526-d921a6440056"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 12, NULL, 1799067170634, '{"type":"tools-used","tools":["Bash"],"sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 12, 'f4ea076c-1dd7-445e-96bb-015dcb712e14', 1799067167578, '{"parentUuid":"d4419730-c52d-4e60-8a87-c4071d6410bc","isSidechain":false,"message":{"id":"msg_b73584a7bf5b453a845a812611b83d6e","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_25da8081377f41cf82dedabb17989a18","name":"Read","input":{"file_path":"figures.txt"}}],"stop_reason":"tool_use","usage":{"input_tokens":1652,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":14,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":0},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"toolInputStreamMs":1,"apiBlockIndex":0,"requestRef":"c020422b-200b-4056-85f8-4dc84232a487","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"f4ea076c-1dd7-445e-96bb-015dcb712e14","timestamp":"2027-01-04T12:52:47.421Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 13, 'cc5d61b0-c773-46ed-91b3-f8591b054c08', 1799067167578, '{"parentUuid":"f4ea076c-1dd7-445e-96bb-015dcb712e14","isSidechain":false,"promptId":"eba29041-196e-4f8c-9791-b6f3a7bfc382","type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_25da8081377f41cf82dedabb17989a18","type":"tool_result","content":"1\tRevenue was $48.2 million.\n2\t"}]},"uuid":"cc5d61b0-c773-46ed-91b3-f8591b054c08","timestamp":"2027-01-04T12:52:47.507Z","toolUseResult":{"type":"text","file":{"filePath":"figures.txt","content":"Revenue was $48.2 million.\n","numLines":2,"startLine":1,"totalLines":2}},"sourceToolAssistantUUID":"f4ea076c-1dd7-445e-96bb-015dcb712e14","toolResultScreened":false,"permissionDecision":{"decision":"accept","source":"hook","reasonType":"hook"},"userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 14, '70e189e7-15cd-45ea-86da-bcc711931058', 1799067167578, '{"parentUuid":"cc5d61b0-c773-46ed-91b3-f8591b054c08","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"tools":[{"name":"Bash","description":"Left out.","schema":{"name":"Bash","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"command":{"description":"Left out.","type":"string"},"timeout":{"description":"Left out.","type":"number"},"description":{"description":"Left out.","type":"string"},"dangerouslyDisableSandbox":{"description":"Left out.","type":"boolean"}},"required":["command"],"additionalProperties":false}}},{"name":"Read","description":"Left out.","schema":{"name":"Read","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"file_path":{"description":"Left out.","type":"string"},"offset":{"description":"Left out.","type":"integer","minimum":0,"maximum":9007199254740991},"limit":{"description":"Left out.","type":"integer","exclusiveMinimum":0,"maximum":9007199254740991},"pages":{"description":"Left out.","type":"string"},"allow_large":{"description":"Left out.","type":"boolean"}},"required":["file_path"],"additionalProperties":false}}}],"cliPrefix":"You are a Claude agent, built on Anthropic''s Claude Agent SDK.","reminderFold":false,"systemTurns":true,"toolChangeHeader":true,"inlineTools":false,"keptReminders":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"70e189e7-15cd-45ea-86da-bcc711931058","timestamp":"2027-01-04T12:52:47.514Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/read', 'e6f2863b-fc82-49c2-9e2f-c2c57faff07e', '', 15, 'a99c8cbf-f232-4f17-a48d-1c3677e11222', 1799067167645, '{"parentUuid":"70e189e7-15cd-45ea-86da-bcc711931058","isSidechain":false,"message":{"id":"msg_ba46d5ddf84f466d980078a509c21f09","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"text","text":"Revenue was $48.2 million."}],"stop_reason":"end_turn","usage":{"input_tokens":1722,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":7,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":0},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"apiBlockIndex":0,"requestRef":"38d10be3-238f-4f2c-80ab-71b679a83b3b","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"a99c8cbf-f232-4f17-a48d-1c3677e11222","timestamp":"2027-01-04T12:52:47.610Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/read@1/workspace","sessionId":"e6f2863b-fc82-49c2-9e2f-c2c57faff07e","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 1, NULL, 1799067170373, '{"type":"api-request-route","provider":"customEndpoint","credential":"key","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 2, NULL, 1799067170471, '{"type":"queue-operation","operation":"enqueue","timestamp":"2027-01-04T12:52:50.335Z","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","content":"Keep a log."}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 3, NULL, 1799067170471, '{"type":"queue-operation","operation":"dequeue","timestamp":"2027-01-04T12:52:50.336Z","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 4, '3e51efc2-46d7-40aa-8526-d921a6440056', 1799067170471, '{"parentUuid":null,"isSidechain":false,"promptId":"4da1f6df-a715-4447-a7cc-fec5eb9015cc","type":"user","message":{"role":"user","content":"Keep a log."},"uuid":"3e51efc2-46d7-40aa-8526-d921a6440056","timestamp":"2027-01-04T12:52:50.342Z","permissionMode":"dontAsk","promptSource":"sdk","queueSkipSlashCommands":true,"sentAtMs":1799067170331,"rowSource":"local","turnOrigin":"sdk","turnPromptId":"4da1f6df-a715-4447-a7cc-fec5eb9015cc","turnPosition":{"promptIndex":0,"turnIndex":1},"queueSkipAttachments":true,"hostSaysNotTyped":true,"turnAttributionKey":"3e51efc2-46d7-40aa-8526-d921a6440056","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 5, '0ed63dda-05d0-43a0-9083-a4ba67e2ec59', 1799067170471, '{"parentUuid":"3e51efc2-46d7-40aa-8526-d921a6440056","isSidechain":false,"attachment":{"type":"environment","snapshot":{"workingDirectory":"/project/.gatework/runs/half/turns@1/workspace","isWorktree":false,"isGitRepo":false,"additionalWorkingDirectories":[],"platform":"linux","shell":"bash","osVersion":"Linux"}},"type":"attachment","uuid":"0ed63dda-05d0-43a0-9083-a4ba67e2ec59","timestamp":"2027-01-04T12:52:50.356Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 6, 'a151994a-7680-49a8-b4b8-b2ec43daf373', 1799067170471, '{"parentUuid":"0ed63dda-05d0-43a0-9083-a4ba67e2ec59","isSidechain":false,"attachment":{"type":"model","identity":{"modelId":"claude-sonnet-5-6","marketingName":"Sonnet 5.6","knowledgeCutoff":"October 2026"},"text":"Left out."},"type":"attachment","uuid":"a151994a-7680-49a8-b4b8-b2ec43daf373","timestamp":"2027-01-04T12:52:50.356Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 7, NULL, 1799067170471, '{"type":"atis-latch","atis":"","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 8, 'e388b533-2e14-41e9-bdc5-e7184ce47d7a', 1799067170471, '{"parentUuid":"a151994a-7680-49a8-b4b8-b2ec43daf373","isSidechain":false,"attachment":{"type":"session_context","context":{}},"type":"attachment","uuid":"e388b533-2e14-41e9-bdc5-e7184ce47d7a","timestamp":"2027-01-04T12:52:50.380Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 9, 'a9b32d2a-9ba5-4b3e-99e7-89996bae3b5c', 1799067170471, '{"parentUuid":"e388b533-2e14-41e9-bdc5-e7184ce47d7a","isSidechain":false,"attachment":{"type":"date","date":"2027-01-04"},"type":"attachment","uuid":"a9b32d2a-9ba5-4b3e-99e7-89996bae3b5c","timestamp":"2027-01-04T12:52:50.380Z","rendered":[{"content":"Left out."}],"renderedRole":"system","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 10, '6a220f50-385c-4396-b1f4-2eec6fb6be3b', 1799067170471, '{"parentUuid":"a9b32d2a-9ba5-4b3e-99e7-89996bae3b5c","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"reminderFold":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"6a220f50-385c-4396-b1f4-2eec6fb6be3b","timestamp":"2027-01-04T12:52:50.382Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 13, 'f40052f1-f9e8-4ab8-8e17-41836c830223', 1799067170634, '{"parentUuid":"6a220f50-385c-4396-b1f4-2eec6fb6be3b","isSidechain":false,"message":{"id":"msg_427ff66fd82d49a484d732ef000558c0","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_b40f14440c29423e8a25227468c6772b","name":"Bash","input":{"command":"echo 1 >> turns.log"}}],"stop_reason":"tool_use","usage":{"input_tokens":1651,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":15,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":0},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"toolInputStreamMs":1,"apiBlockIndex":0,"requestRef":"8e8ea484-48a0-48ac-9147-459069ac51d2","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"f40052f1-f9e8-4ab8-8e17-41836c830223","timestamp":"2027-01-04T12:52:50.484Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 14, '35f0bb79-bf54-4814-9323-a4547259c466', 1799067170634, '{"parentUuid":"f40052f1-f9e8-4ab8-8e17-41836c830223","isSidechain":false,"promptId":"4da1f6df-a715-4447-a7cc-fec5eb9015cc","type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_b40f14440c29423e8a25227468c6772b","type":"tool_result","content":"(Bash completed with no output)","is_error":false}]},"uuid":"35f0bb79-bf54-4814-9323-a4547259c466","timestamp":"2027-01-04T12:52:50.589Z","toolUseResult":{"stdout":"","stderr":"","interrupted":false,"isImage":false,"noOutputExpected":false},"sandboxed":false,"sourceToolAssistantUUID":"f40052f1-f9e8-4ab8-8e17-41836c830223","toolResultScreened":false,"permissionDecision":{"decision":"accept","source":"hook","reasonType":"hook"},"userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 15, 'e277cf04-f30e-42e6-87d3-ba46b6d2f283', 1799067170634, '{"parentUuid":"35f0bb79-bf54-4814-9323-a4547259c466","isSidechain":false,"attachment":{"type":"prompt_snapshot","systemPrompt":["You work unattended, as one step of a workflow. Your final message is the step’s output.\n\nOnly if the task cannot be done without a decision or a fact that a person must give, answer with nothing but \"NEEDS A PERSON:\" and what you need."],"tools":[{"name":"Bash","description":"Left out.","schema":{"name":"Bash","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"command":{"description":"Left out.","type":"string"},"timeout":{"description":"Left out.","type":"number"},"description":{"description":"Left out.","type":"string"},"dangerouslyDisableSandbox":{"description":"Left out.","type":"boolean"}},"required":["command"],"additionalProperties":false}}},{"name":"Read","description":"Left out.","schema":{"name":"Read","description":"Left out.","input_schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"file_path":{"description":"Left out.","type":"string"},"offset":{"description":"Left out.","type":"integer","minimum":0,"maximum":9007199254740991},"limit":{"description":"Left out.","type":"integer","exclusiveMinimum":0,"maximum":9007199254740991},"pages":{"description":"Left out.","type":"string"},"allow_large":{"description":"Left out.","type":"boolean"}},"required":["file_path"],"additionalProperties":false}}}],"cliPrefix":"You are a Claude agent, built on Anthropic''s Claude Agent SDK.","reminderFold":false,"systemTurns":true,"toolChangeHeader":true,"inlineTools":false,"keptReminders":false,"echoWireToolInputs":false,"contextRendering":"announced"},"type":"attachment","uuid":"e277cf04-f30e-42e6-87d3-ba46b6d2f283","timestamp":"2027-01-04T12:52:50.591Z","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 16, NULL, 1799067170729, '{"type":"call-started","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","timestamp":"2027-01-04T12:52:50.719Z","toolUseId":"toolu_bf74bc51db6d41448085337b2e0166ef","name":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"},"promptUuid":"3e51efc2-46d7-40aa-8526-d921a6440056","lastRowUuid":"35f0bb79-bf54-4814-9323-a4547259c466"}');
INSERT INTO gatework.session_entries VALUES ('half/turns', '66a42311-de0d-47ca-80f8-0a978afea9cc', '', 17, 'b927d0aa-5be8-422d-86dc-684243476691', 1799067170735, '{"parentUuid":"e277cf04-f30e-42e6-87d3-ba46b6d2f283","isSidechain":false,"message":{"id":"msg_6c233ac344b9443d9b5b96dcd090cdde","type":"message","role":"assistant","model":"claude-sonnet-5-6","stop_sequence":null,"content":[{"type":"tool_use","id":"toolu_bf74bc51db6d41448085337b2e0166ef","name":"Bash","input":{"command":"[ -n \"$TZ\" ] || sleep 60; echo 2 >> turns.log"}}],"stop_reason":"tool_use","usage":{"input_tokens":1725,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":22,"output_tokens_details":{"thinking_tokens":0},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":0},"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null},"toolInputStreamMs":1,"apiBlockIndex":0,"requestRef":"275965e6-11f0-45d1-a472-8a0ee1856097","requestedModel":"claude-sonnet-5-6","promptCacheRequested":"5m","type":"assistant","uuid":"b927d0aa-5be8-422d-86dc-684243476691","timestamp":"2027-01-04T12:52:50.688Z","effort":"medium","perTurnEffort":"medium","madeBy":"model","userType":"external","entrypoint":"sdk-ts","cwd":"/project/.gatework/runs/half/turns@1/workspace","sessionId":"66a42311-de0d-47ca-80f8-0a978afea9cc","version":"2.1.358","gitBranch":"HEAD"}');
INSERT INTO gatework.spending VALUES ('default (scripted)', 20822, 'half', 17800000);
INSERT INTO gatework.steps VALUES ('half', 'sum', 'sum', NULL, NULL, 'pending', NULL, 2, 0, 0, NULL, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'all', 'all', NULL, NULL, 'pending', NULL, 1, 0, 0, NULL, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'fetch', 'fetch', NULL, NULL, 'passed', NULL, 0, 1, 0, NULL, NULL, 0, 1799067166513, 1799067166687, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'read', 'read', NULL, NULL, 'passed', NULL, 0, 1, 0, NULL, NULL, 10678000, 1799067166700, 1799067168134, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'ok', 'ok', NULL, NULL, 'passed', NULL, 0, 1, 0, NULL, NULL, 0, 1799067168141, 1799067169505, 0, '1 origin linux', NULL, '{"action":"approved","by":"operator","subject":"bc771680ae51d7f4b7f079b706513eb8a525b8789598a7841a9b7ce5a958f4c4"}', 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'region[0]', 'region', 0, '"north"', 'passed', NULL, 0, 1, 0, NULL, NULL, 0, 1799067169642, 1799067170131, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'region', 'region', NULL, NULL, 'running', NULL, 1, 1, 0, NULL, NULL, 0, 1799067169572, NULL, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'region[1]', 'region', 1, '"south"', 'pending', 'It was paused, and carries on from here.', 0, 1, 0, NULL, NULL, 0, 1799067169642, NULL, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.steps VALUES ('half', 'turns', 'turns', NULL, NULL, 'pending', 'It was paused, and carries on from here.', 0, 1, 0, NULL, NULL, 7122000, 1799067169572, NULL, 0, '1 origin linux', NULL, NULL, 0, NULL);
INSERT INTO gatework.store_version VALUES (3);
SELECT pg_catalog.setval('gatework.runs_queue_number_seq', 1, true);
ALTER TABLE ONLY gatework.blob_uses
    ADD CONSTRAINT blob_uses_key PRIMARY KEY (run_id, hash);
ALTER TABLE ONLY gatework.blobs
    ADD CONSTRAINT blobs_key PRIMARY KEY (hash, part);
ALTER TABLE ONLY gatework.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY gatework.checkpoints
    ADD CONSTRAINT checkpoints_key PRIMARY KEY (run_id, step_id, key);
ALTER TABLE ONLY gatework.definitions
    ADD CONSTRAINT definitions_key PRIMARY KEY (run_id);
ALTER TABLE ONLY gatework.events
    ADD CONSTRAINT events_key PRIMARY KEY (run_id, seq);
ALTER TABLE ONLY gatework.evidence
    ADD CONSTRAINT evidence_key PRIMARY KEY (run_id, step_id, "position");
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
    ADD CONSTRAINT spending_key PRIMARY KEY (payer, day, run_id);
ALTER TABLE ONLY gatework.steps
    ADD CONSTRAINT steps_key PRIMARY KEY (run_id, id);
ALTER TABLE ONLY gatework.withdrawals
    ADD CONSTRAINT withdrawals_key PRIMARY KEY (run_id, seq);
CREATE INDEX blob_uses_by_hash ON gatework.blob_uses USING btree (hash);
CREATE INDEX calls_by_state ON gatework.calls USING btree (run_id, state);
CREATE INDEX calls_held ON gatework.calls USING btree (run_id) WHERE (state = 'held'::text);
CREATE INDEX memories_owner ON gatework.memories USING btree (payer, workflow, agent, at);
CREATE INDEX results_to_publish ON gatework.results USING btree (run_id, publish_seq) WHERE (publish_seq IS NOT NULL);
CREATE INDEX runs_by_start ON gatework.runs USING btree (started_at);
CREATE INDEX runs_by_status ON gatework.runs USING btree (status);
CREATE INDEX steps_by_name ON gatework.steps USING btree (run_id, name, item_index);
ALTER TABLE ONLY gatework.calls
    ADD CONSTRAINT calls_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.checkpoints
    ADD CONSTRAINT checkpoints_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY gatework.definitions
    ADD CONSTRAINT definitions_run_id_fkey FOREIGN KEY (run_id) REFERENCES gatework.runs(id) ON DELETE CASCADE;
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
