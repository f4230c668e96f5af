import type { Answer, Passage } from "./gateway.ts";

interface Call {
  ticket: string;
  member: string;
  body: string;
  /** `cut`: its process was interrupted before it showed that it had the answer. Nobody can keep such a reply. */
  state: "open" | "answered" | "used" | "cut";
  repeated: boolean;
}

export type Bill = ReturnType<typeof startBill>;

/** The model's calls as its provider would count them. */
export function startBill() {
  const calls: Call[] = [];
  const callsOf = (member: string) => calls.filter((call) => call.member === member);
  const isFinished = ({ state }: Call) => state === "answered" || state === "used";

  return {
    async charge(member: string, ticket: string, passage: Passage): Promise<Answer> {
      for (const earlier of calls) earlier.repeated ||= earlier.body === passage.body && isFinished(earlier);
      const call: Call = { ticket, member, body: passage.body, state: "open", repeated: false };
      calls.push(call);
      const answer = await passage.forward();
      if (call.state === "open" && passage.isAwaited()) call.state = "answered";
      return answer;
    },
    /** The process has taken its next step for the ticket. */
    wentOn(member: string, ticket: string) {
      for (const call of callsOf(member)) if (call.ticket === ticket && call.state === "answered") call.state = "used";
    },
    interrupted(member: string) {
      for (const call of callsOf(member)) if (call.state !== "used") call.state = "cut";
    },
    count: () => calls.length,
    paidTwice: () => calls.filter((call) => call.repeated && isFinished(call)).map(({ ticket }) => ticket),
  };
}
