import { sql } from "kysely";
import type { Account, Accounts, Spend } from "../../domain/model.ts";
import type { Database } from "./tables.ts";

const NOTHING: Spend = { calls: 0, tokens: 0, ms: 0, dollars: 0 };

type Sum = Spend & { readonly scope: keyof Accounts; readonly part: keyof Account };

/** What a ticket and today have spent, and what calls under way hold. The cost does not grow with today's calls. */
export async function accountsOf(db: Database, ticket: string | null): Promise<Accounts> {
  // As doubles, because the drivers return PostgreSQL's big numbers as text.
  const { rows } = await sql<Sum>`
    with held_today as (
      select 1 as calls, input_tokens + output_tokens as tokens, ms, dollars::numeric from model_calls
      where pending_until > now() and at >= date_trunc('day', now(), 'UTC'))
    select scope, part, sum(calls)::float8 as calls, sum(tokens)::float8 as tokens, sum(ms)::float8 as ms,
      sum(dollars)::float8 as dollars
    from (
      select 'ticket' as scope, case when pending_until > now() then 'held' else 'spent' end as part,
        1 as calls, input_tokens + output_tokens as tokens, ms, dollars::numeric
      from model_calls where ticket = ${ticket} and not cached
      union all select 'day', 'spent', calls, tokens, ms, dollars from spending where day = (now() at time zone 'UTC')::date
      union all select 'day', 'spent', -calls, -tokens, -ms, -dollars from held_today
      union all select 'day', 'held', * from held_today
    ) amounts group by scope, part`.execute(db);
  const sumOf = (scope: Sum["scope"], part: Sum["part"]): Spend => {
    const { calls, tokens, ms, dollars } = rows.find((row) => row.scope === scope && row.part === part) ?? NOTHING;
    return { calls, tokens, ms, dollars };
  };
  const account = (scope: Sum["scope"]): Account => ({ spent: sumOf(scope, "spent"), held: sumOf(scope, "held") });
  return { ticket: account("ticket"), day: account("day") };
}
