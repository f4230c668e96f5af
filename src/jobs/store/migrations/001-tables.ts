// `../tables.ts` says what the columns hold.

const NOW = "timestamptz not null default now()";
const JOB = "text not null references jobs on delete cascade";

export const TABLES = [
  `create table tickets (key text primary key, content text not null, updated_at ${NOW})`,

  `create table jobs (
    id text primary key, ticket text not null, attempt integer not null, state text not null,
    repo text, pull_number integer, content text not null, trimmed boolean not null default false,
    created_at ${NOW}, updated_at ${NOW}, still_since timestamptz,
    constraint jobs_attempt unique (ticket, attempt))`,
  "create index jobs_pull on jobs (repo, pull_number)",
  "create index jobs_state on jobs (state, created_at, id)",
  "create index jobs_repo_state on jobs (repo, state, created_at, id)",
  "create index jobs_still on jobs (still_since) where still_since is not null",
  "create index jobs_whole on jobs (updated_at) where not trimmed",

  `create table moves (id bigserial primary key, job ${JOB}, state text not null, at ${NOW})`,
  "create index moves_job on moves (job)",

  `create table steps (
    job ${JOB}, name text not null, result text not null, ms integer not null, at ${NOW}, primary key (job, name))`,

  `create table classifications (
    id bigserial primary key, job ${JOB}, expert text, confidence double precision not null, reason text not null,
    method text not null, verdict text, kind text, risk text, ms integer not null, at ${NOW})`,
  "create index classifications_job on classifications (job)",

  `create table changes (
    job ${JOB}, commit text not null, cause text not null, files integer not null, at ${NOW}, primary key (job, commit))`,

  `create table model_calls (
    id bigserial primary key, job text references jobs on delete cascade, ticket text,
    key text not null, prompt text not null, model text not null, reply text,
    input_tokens integer not null, output_tokens integer not null, ms integer not null,
    dollars double precision not null, estimated boolean not null, cached boolean not null default false,
    pending_until timestamptz, at ${NOW})`,
  "create index model_calls_job on model_calls (job, key)",
  "create index model_calls_ticket on model_calls (ticket)",
  "create index model_calls_pending on model_calls (pending_until) where pending_until is not null",

  `create table model_cache (key text primary key, reply text not null, at ${NOW})`,
  "create index model_cache_at on model_cache (at)",

  `create table briefings (
    ticket text primary key, serial bigserial unique, content text not null, words text not null,
    due_at timestamptz, built_at ${NOW})`,
  "create index briefings_due on briefings (due_at)",

  `create table backlog (
    id bigserial, worker text not null, digest text not null, share text not null, content text not null,
    primary key (worker, digest))`,
  "create index backlog_turns on backlog (worker, share, id)",

  `create table dead_letters (
    id bigserial primary key, subject text not null, body text not null, error text not null, at ${NOW})`,

  "create table leases (name text primary key, fence integer not null, expires_at timestamptz not null)",
  "create table source_cache (name text primary key, content text not null, expires_at timestamptz not null)",
  "create table cursors (name text primary key, at timestamptz not null)",
];
