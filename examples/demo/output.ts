import { styleText } from "node:util";

function styled(style: "bold" | "dim", text: string): string {
  return process.stdout.isTTY ? styleText(style, text) : text;
}

export function heading(text: string): void {
  console.log(`\n${styled("bold", text)}`);
}

export function say(text: string): void {
  console.log(`   ${text}`);
}

export function aside(text: string): void {
  say(styled("dim", text));
}

/** Shows what the bot wrote. */
export function quote(text: string): void {
  for (const line of text.trim().split("\n")) say(`${styled("dim", "│")} ${line}`);
}
