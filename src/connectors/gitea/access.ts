import { z } from "zod";
import { Access, grantsWrite, WRITE_LEVELS } from "../github-dialect/accounts.ts";
import { type Client, path, unless } from "../http/client.ts";

const Team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullable(),
});

/** Undefined where we may not ask: that takes an administrator of the repository and, for a team, one of its members. */
export async function mayWrite(server: Client, repository: Client, login: string): Promise<boolean | undefined> {
  const direct = await grantsWrite(repository.json(Access, "GET", path`/collaborators/${login}/permission`));
  if (direct !== false) return direct;

  // That answer leaves out the teams whose access is set unit by unit. 405: the owner is no organisation.
  const teams = (await unless([405], repository.json(z.array(Team), "GET", "/teams"))) ?? [];
  const leftOut = teams.filter(
    ({ permission, units_map }) => !WRITE_LEVELS.has(permission) && WRITE_LEVELS.has(units_map?.["repo.code"] ?? ""),
  );
  const memberships = await Promise.all(leftOut.map(({ id }) => isMember(server, id, login)));
  if (memberships.includes(true)) return true;
  return memberships.includes(undefined) ? undefined : false;
}

async function isMember(server: Client, team: number, login: string): Promise<boolean | undefined> {
  // A team that is hidden from us gives 404 for its members too.
  if (!(await unless([403, 404], server.send("GET", path`/teams/${team}`)))) return undefined;
  return (await unless([404], server.send("GET", path`/teams/${team}/members/${login}`))) !== undefined;
}
