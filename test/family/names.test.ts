import { expect, test } from "vitest";
import { findName, respell } from "../../src/family/names.ts";

test.each([
  ["Rhoss", "IRRhossAc kRhossBits SEND_RHOSS ir_rhoss.h", 4],
  ["HAIER_AC176", "kHaierAc176Bits, Haier AC 176, haier-ac176", 3],
  ["Pod", "podman tripod PodParser", 1],
  ["JSON", "L_JSON5 JSONL JSONParser", 1],
  ["C++", 'name="c++" name="c"', 1],
])("finds %s in each spelling, and never inside a word", (name, text, count) => {
  expect(findName(text, name)).toHaveLength(count);
});

test.each([
  ["YAML", "Hollywood", 'MENUITEM "YAML", IDM_YAML', 'MENUITEM "Hollywood", IDM_HOLLYWOOD'],
  ["YAML", "TOML", "setYamlLexer(yaml)", "setTomlLexer(toml)"],
  ["Bios", "TPM", "ffInitBiosOptions(bios)", "ffInitTPMOptions(tpm)"],
  ["Python", "GDScript", "L_PYTHON python.xml setPython", "L_GDSCRIPT gdscript.xml setGDScript"],
  ["HAIER_AC176", "HAIER_AC160", "SEND_HAIER_AC176 kHaierAc176Bits", "SEND_HAIER_AC160 kHaierAc160Bits"],
  ["Slack", "Google Chat", 'SLACK new Slack(slack, "Slack")', 'GOOGLE_CHAT new GoogleChat(google_chat, "Google Chat")'],
  ["RocketChat", "ntfy", "rocketChat ROCKET_CHAT RocketChat", "ntfy NTFY Ntfy"],
  ["rocket-chat", "GoogleTalk", "rocketChat ROCKET_CHAT rocket-chat", "googleTalk GOOGLE_TALK google-talk"],
])("spells %s as %s", (sibling, name, text, expected) => {
  expect(respell(text, sibling, name)).toBe(expected);
});
