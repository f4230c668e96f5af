import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../src/base/errors.ts";
import { startBill } from "../bill.ts";
import type { Passage } from "../gateway.ts";
import { install } from "../installation.ts";
import type { Member } from "../member.ts";
import { json, strike } from "../mishaps.ts";
import { type Random, seeded, TO_REQUEST } from "../plan.ts";
import { startRecord } from "../record.ts";
import type { RunOptions } from "../run.ts";
import { DURING_REVIEW, DURING_WORK, ENDINGS } from "./acts.ts";
import { auditEnd } from "./audit.ts";
import { type Scene, type Story, startStory } from "./story.ts";
import { startSurroundings } from "./surroundings.ts";

const MISHAPS_PER_WRITE = 0.12;
const KILLS_PER_WRITE = 0.004;
/** How many stories end between a backup and its restore. Those under way are set back too. */
export const STORIES_LOST = 4;

/** One installation that serves all four forges, while people act on its tickets and its requests meet faults. */
export async function runWithPeople(dir: string, options: RunOptions & { stories: number; restoreEvery: number }) {
  const record = startRecord("people", options.patienceMs, options.stop);
  const undo: (() => unknown)[] = [];
  const defer = (step: () => unknown) => void undo.push(step);
  const ended: Story[] = [];
  let modelCalls = 0;

  mkdirSync(dir);
  try {
    const world = await startSurroundings(join(dir, "origin"), options.short ? 1 : 2);
    defer(world.close);
    let operator: Promise<unknown> = Promise.resolve();
    const asOperator = <T>(act: () => Promise<T>) => (operator = operator.then(act, act));
    const restart = () => members[0].restart();
    const scene: Scene = { world, record, beforePush: new Map(), expired: new Map(), post, asOperator, restart };
    const random = seeded(options.seed);
    const decide = (member: Member, passage: Passage) => passOrStrike(scene, random, member, passage);
    const { main, leaseMs } = options;
    const parts = { world, record, bill: startBill(), dir, main, leaseMs, random, decide, defer };
    const { members, deadLetters } = await install({ ...parts, backbone: "embedded" });
    async function post(path: string, body: object) {
      const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      return (await members[0].service?.request(path, init).catch(() => undefined))?.status;
    }
    const [database, backup] = [join(dir, "disk", members[0].name, "database"), join(dir, "backup")];
    const copyDatabase = (from: string, to: string) =>
      members[0].restart(() => {
        rmSync(to, { recursive: true, force: true });
        cpSync(from, to, { recursive: true });
      });
    record.say(`started, for ${options.stories} stories in ${world.lanes.map(({ listed }) => listed.name).join(", ")}`);

    // A story that goes wrong may leave its repository in any state, so its lane stops there.
    const playing = world.lanes.map(async (lane, index) => {
      for (let number = index + 1; number <= options.stories && !record.isOver(); number += world.lanes.length) {
        const story = startStory(scene, lane, number);
        await play(story, seeded(options.seed * 100_003 + number));
        const count = ended.push(story);
        if (count % 8 === 0) record.say(`${count} tickets have ended`);
        if (count % options.restoreEvery === 1) await asOperator(() => copyDatabase(database, backup));
        if (count % options.restoreEvery === STORIES_LOST + 1) {
          await asOperator(() => copyDatabase(backup, database));
          record.fault("people: restore a backup");
        }
      }
    });
    await Promise.all(playing.map((lane) => lane.catch((error) => record.breach(messageOf(error)))));
    for (const story of ended.filter(({ pulls }) => pulls === 0)) await auditEnd(story);
    for (const { body, error } of (await deadLetters()) ?? []) record.breach(`${body} became a dead letter: ${error}`);
    modelCalls = world.model.requests.length;
    record.say(`${record.merges.count} merges were audited`);
  } catch (error) {
    record.breach(messageOf(error));
  } finally {
    for (const step of undo.reverse()) await step();
    writeFileSync(join(dir, "events.log"), record.events.join("\n"));
  }
  return { backbone: "people", record, tickets: ended.length, modelCalls };
}

async function play(story: Story, random: Random) {
  const { key, record } = story;
  function perform(acts: typeof ENDINGS) {
    const [name, act] = random.pick(Object.entries(acts));
    if (name !== "leave it alone") record.fault(`people: ${name}`, key);
    return act(story);
  }

  if ((await perform(DURING_WORK)) === "over") return;
  await story.nextPull();
  for (let left = random.pick([2, 3, 4, 5, 6]); left > 0; left--) await perform(DURING_REVIEW);
  await story.followsTicket();
  await perform(ENDINGS);
  await auditEnd(story);
}

async function passOrStrike(scene: Scene, random: Random, member: Member, passage: Passage) {
  const { method, url, body } = passage;
  if (Date.now() < (scene.expired.get(url.origin) ?? 0)) return json(401, { message: "Bad credentials" });
  if (method === "GET" || /(graphql|git-upload-pack)$/.test(url.pathname)) return passage.forward();

  const key = url.pathname.endsWith("/git-receive-pack") ? /aea\/(\w+-\d+)/.exec(body)?.[1] : undefined;
  const act = scene.beforePush.get(key ?? "");
  if (act && scene.beforePush.delete(key ?? "")) return act().then(passage.forward);

  const chance = random.next();
  if (chance >= MISHAPS_PER_WRITE || !member.isUp()) return passage.forward();
  const mishap = random.pick(chance < KILLS_PER_WRITE ? (["kill before", "kill after"] as const) : TO_REQUEST);
  scene.record.fault(`write: ${mishap}`, `${method} ${url.pathname}`);
  return strike(mishap, member, passage);
}
