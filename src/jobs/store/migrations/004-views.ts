import { type Kysely, sql } from "kysely";

/**
 * Indexes for the lists, and `tallies` for the charts: counts and sums by UTC day. Triggers keep them, so they change in
 * the same transaction as what they count, and they outlive it when old history is deleted.
 */
const STATEMENTS = [
  "drop index jobs_state",
  "create index jobs_state on jobs (state, created_at, id)",
  "create index jobs_repo_state on jobs (repo, state, created_at, id)",

  `create table tallies (
    day date, measure text, bucket integer, count integer not null, total double precision not null,
    primary key (day, measure, bucket))`,

  `create function tally(at timestamptz, measure text, bucket integer, count integer, total double precision)
  returns void language sql as $$
    insert into tallies values ((at at time zone 'UTC')::date, measure, bucket, count, total)
    on conflict on constraint tallies_pkey
    do update set count = tallies.count + excluded.count, total = tallies.total + excluded.total
  $$`,

  `create function tally_move(move moves) returns void language plpgsql as $$
  declare
    previous moves;
    seconds double precision;
    rounds integer;
  begin
    -- With "+ 0", the planner goes by the job and cannot choose to walk the primary key.
    select * into previous from moves where job = move.job and id + 0 < move.id order by id + 0 desc limit 1;
    -- A pull request that was reopened no longer counts as closed.
    if previous.state = 'closed' then perform tally(previous.at, 'closed', 0, -1, 0); end if;

    if move.state = 'closed' then
      perform tally(move.at, 'closed', 0, 1, 0);
    elsif move.state = 'merged' then
      select count(*) into rounds from changes where job = move.job and cause = 'review';
      perform tally(move.at, 'merged', least(rounds, 5), 1, rounds);
    elsif move.state = 'in-review'
      and not exists (select from moves where job = move.job and id + 0 < move.id and state = 'in-review') then
      select extract(epoch from move.at - created_at) into seconds from jobs where id = move.job;
      -- Four buckets for each doubling, from which a median can be read.
      perform tally(move.at, 'opened', floor(4 * ln(greatest(seconds, 1)) / ln(2))::integer, 1, seconds);
    end if;
  end $$`,

  `create function tally_new_move() returns trigger language plpgsql as $$
    begin perform tally_move(new); return null; end $$`,
  "create trigger tally after insert on moves for each row execute function tally_new_move()",

  `create function tally_call() returns trigger language plpgsql as $$
    begin perform tally(new.at, 'spent', new.estimated::integer, 1, new.dollars); return null; end $$`,
  `create trigger tally after update on model_calls for each row
    when (old.pending_until is not null and new.pending_until is null) execute function tally_call()`,

  "select count(tally_move(moves)) from moves",
  `select count(tally(at, 'spent', estimated::integer, 1, dollars))
    from model_calls where pending_until is null and not cached`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
}
