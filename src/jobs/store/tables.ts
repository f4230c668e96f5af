import type { Generated, Kysely } from "kysely";

/** JSON is kept as text: `jsonb` refuses the NUL that a ticket or a build log may hold. */
type Json = string;

export interface Tables {
  tickets: { key: string; content: Json; updated_at: Generated<Date> };
  /** The key that a ticket's jobs have, by the tracker's id. */
  ticket_ids: { id: string; key: string };
  stop_requests: { ticket: string; job: string; name: string };
  jobs: {
    id: string;
    ticket: string;
    attempt: number;
    state: string;
    repo: string | null;
    pull_number: number | null;
    content: Json;
    needs_person: Generated<boolean>;
    /** Only a stub is left. */
    trimmed: Generated<boolean>;
    created_at: Generated<Date>;
    updated_at: Generated<Date>;
    /** Set while the job waits for a worker. Each reminder moves it on. */
    still_since: Date | null;
  };
  moves: { id: Generated<string>; job: string; state: string; at: Generated<Date> };
  steps: { job: string; name: string; result: Json; ms: number; at: Generated<Date> };
  classifications: {
    id: Generated<string>;
    job: string;
    expert: string | null;
    confidence: number;
    reason: string;
    method: string;
    verdict: string | null;
    kind: string | null;
    risk: string | null;
    ms: number;
    at: Generated<Date>;
  };
  changes: { job: string; commit: string; cause: string; files: number; at: Generated<Date> };
  model_calls: {
    id: Generated<string>;
    job: string | null;
    ticket: string | null;
    key: string;
    prompt: string;
    model: string;
    reply: Json | null;
    input_tokens: number;
    output_tokens: number;
    ms: number;
    dollars: number;
    estimated: boolean;
    /** The reply came from the cache, and counts towards no cap. */
    cached: Generated<boolean>;
    /** Set while the call is under way. The row then holds the most that it may use. */
    pending_until: Date | null;
    at: Generated<Date>;
  };
  model_cache: { key: string; reply: Json; at: Generated<Date> };
  leases: { name: string; fence: number; expires_at: Date };
  dead_letters: { id: Generated<string>; subject: string; body: string; error: string; at: Generated<Date> };
  /** The last failure of a worker's step that will be tried again. `about` is what its message names. */
  retries: { worker: string; about: string; job: string | null; error: string; tries: number; next_at: Date };
  briefings: {
    ticket: string;
    serial: Generated<string>;
    content: Json;
    words: string;
    due_at: Date | null;
    built_at: Generated<Date>;
  };
  /** Messages that wait for their share's turn. Equal ones have the same digest. */
  backlog: { id: Generated<string>; worker: string; digest: string; share: string; content: Json };
  source_cache: { name: string; content: Json; expires_at: Date };
  sessions: { id: string; expires_at: Date };
  cursors: { name: string; at: Date };
  /** Kept by triggers. `total` is seconds for `opened`, rounds for `merged` and dollars for `spent`. */
  tallies: {
    day: string;
    measure: "opened" | "merged" | "closed" | "spent";
    /** A band of seconds, the rounds up to five, or 1 for an estimated cost. */
    bucket: number;
    count: number;
    total: number;
  };
}

export type Database = Kysely<Tables>;

/** Removes NUL characters, which PostgreSQL's text cannot hold. */
export function stripNul(text: string): string {
  return text.replaceAll("\0", "");
}
