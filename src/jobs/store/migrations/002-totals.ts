/**
 * Sums by UTC day, so that neither a chart nor a cap has to read a day's rows. Triggers keep them, so they change in the
 * same transaction as what they count. `tallies`, for the charts, outlives the history that it counts.
 */
export const TOTALS = [
  `create table tallies (
    day date, measure text, bucket integer, count integer not null, total double precision not null,
    primary key (day, measure, bucket))`,

  `create function tally(at timestamptz, measure text, bucket integer, count integer, total double precision)
  returns void language sql as $$
    insert into tallies values ((at at time zone 'UTC')::date, measure, bucket, count, total)
    on conflict on constraint tallies_pkey
    do update set count = tallies.count + excluded.count, total = tallies.total + excluded.total
  $$`,

  `create function tally_move() returns trigger language plpgsql as $$
  declare
    previous moves;
    seconds double precision;
    rounds integer;
  begin
    -- With "+ 0", the planner goes by the job and cannot choose to walk the primary key.
    select * into previous from moves where job = new.job and id + 0 < new.id order by id + 0 desc limit 1;
    -- A pull request that was reopened no longer counts as closed.
    if previous.state = 'closed' then perform tally(previous.at, 'closed', 0, -1, 0); end if;

    if new.state = 'closed' then
      perform tally(new.at, 'closed', 0, 1, 0);
    elsif new.state = 'merged' then
      select count(*) into rounds from changes where job = new.job and cause = 'review';
      perform tally(new.at, 'merged', least(rounds, 5), 1, rounds);
    elsif new.state = 'in-review'
      and not exists (select from moves where job = new.job and id + 0 < new.id and state = 'in-review') then
      select extract(epoch from new.at - created_at) into seconds from jobs where id = new.job;
      -- Four buckets for each doubling, from which a median can be read.
      perform tally(new.at, 'opened', floor(4 * ln(greatest(seconds, 1)) / ln(2))::integer, 1, seconds);
    end if;
    return null;
  end $$`,
  "create trigger tally after insert on moves for each row execute function tally_move()",

  `create function tally_call() returns trigger language plpgsql as $$
    begin perform tally(new.at, 'spent', new.estimated::integer, 1, new.dollars); return null; end $$`,
  `create trigger tally after update on model_calls for each row
    when (old.pending_until is not null and new.pending_until is null) execute function tally_call()`,

  `create table spending (
    day date primary key, calls bigint not null, tokens bigint not null, ms bigint not null, dollars numeric not null)`,

  `create function spend(call model_calls, sign integer) returns void language sql as $$
    insert into spending
    select (call.at at time zone 'UTC')::date, sign, sign * (call.input_tokens + call.output_tokens), sign * call.ms,
      sign * call.dollars::numeric
    where not call.cached
    on conflict (day) do update set calls = spending.calls + excluded.calls, tokens = spending.tokens + excluded.tokens,
      ms = spending.ms + excluded.ms, dollars = spending.dollars + excluded.dollars
  $$`,

  `create function spend_call() returns trigger language plpgsql as $$
  begin
    if tg_op <> 'INSERT' then perform spend(old, -1); end if;
    if tg_op <> 'DELETE' then perform spend(new, 1); end if;
    return null;
  end $$`,
  "create trigger spend after insert or update or delete on model_calls for each row execute function spend_call()",
];
