import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { Transcript } from "../domain/model.ts";
import type { ConversationHistory } from "./conversation.ts";

/** The default, 11, takes seconds for a long conversation. */
const QUALITY = { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } };

/** Packs a conversation to be stored. `setup` is a digest of all that must be the same for it to go on. */
export function packTranscript(setup: string, history: ConversationHistory): Transcript {
  return `${setup}:${brotliCompressSync(JSON.stringify(history), QUALITY).toString("base64")}`;
}

/** Unpacks a conversation, unless it was held with another setup. */
export function unpackTranscript(setup: string, transcript: Transcript): ConversationHistory | undefined {
  const [heldWith, packed = ""] = transcript.split(":");
  return heldWith === setup ? JSON.parse(brotliDecompressSync(Buffer.from(packed, "base64")).toString()) : undefined;
}
