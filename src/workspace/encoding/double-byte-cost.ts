import { asciiBits, INVALID_BITS } from "./single-byte-cost.ts";

/** First bytes from and to, the lowest second byte, and what such a character costs in bits. The first match counts. */
type Zone = readonly [from: number, to: number, lowestSecond: number, bits: number];

interface DoubleBytePage {
  /** The name by which Node's own decoder knows it. That starts far faster than iconv, and is exact enough to guess. */
  readonly label: string;
  readonly zones: readonly Zone[];
  /** Characters that make up much of any text, and of comments in particular. */
  readonly common: string;
}

const HANGUL =
  "이다는의에을를하한로가지기서고시사리자수정도스어대인해은일있으값나라전위부트된과성보용면만경우수행함문제여적아없상그할요않되소구들확변치동계장화모설개입출력데터파드버크비중간니합생내반환결료초검색호음것때와및후단조명주재연산처실작업추번째야러름각표두께강종류항목선택저삭록현본열객체메프테클";
const PUNCTUATION = "，。、：；！？（）「」　";
const HANZI =
  "的一是不了在有人中大上个用到以要可为时这出数文件行下对成能如果会和分定置设回返取值字符名函表新前后面加入信息使始化示位理方法型类结存程序列量度开关本动自所需否内容点目标当子最小长误错据参获建创除接口窗控显消发生正间过进重只多将无没就也实现处指针图计算查找改更保读写器象初";
const TRADITIONAL =
  "個為時這數對會設後類結開關動內點標當長誤錯據參獲創顯發間過進將無沒實現處針圖計讀寫請檔案資料們來說選輸統式我你您者看";
const KANA =
  "のにをはがとでしするたていなかられまりあうこもっくきさせだめ" + "ースンイルトラリクッドタフシプレロアィデメコ";
const KANJI = "定行文字数合場用設取得時出力理処名表示更変値作成入使中前後列位置追加除削情報";

const COMMON_BITS = 7.5;
const BESIDE_LETTER_BITS = 3;
const LONE_CHARACTER_BITS = 2;
const REPEATED_BITS = 3;
const HALF_WIDTH_KANA_BITS = 8.5;
const FOUR_BYTE_BITS = 24;

// biome-ignore format: a zone is easier to read on one line
const GBK_ZONES: readonly Zone[] = [
  [0xb0, 0xd7, 0xa1, 12.5], [0xa1, 0xa3, 0xa1, 13], [0xa4, 0xa9, 0xa1, 15], [0xd8, 0xf7, 0xa1, 18], [0x81, 0xfe, 0x40, 20],
];

// biome-ignore format: a zone is easier to read on one line
export const DOUBLE_BYTE_PAGES: ReadonlyMap<string, DoubleBytePage> = new Map<string, DoubleBytePage>([
  ["cp949", { label: "euc-kr", common: HANGUL, zones: [
    [0xb0, 0xc8, 0xa1, 12], [0xa1, 0xa3, 0xa1, 13], [0xa4, 0xac, 0xa1, 15], [0xca, 0xfd, 0xa1, 17], [0x81, 0xc6, 0x41, 21],
  ] }],
  ["gbk", { label: "gbk", common: HANZI + PUNCTUATION, zones: GBK_ZONES }],
  ["gb18030", { label: "gb18030", common: HANZI + PUNCTUATION, zones: GBK_ZONES }],
  ["cp950", { label: "big5", common: HANZI + TRADITIONAL + PUNCTUATION, zones: [
    [0xa4, 0xc6, 0x40, 13], [0xa1, 0xa3, 0x40, 13], [0xc9, 0xf9, 0x40, 19],
  ] }],
  ["cp932", { label: "shift_jis", common: KANA + KANJI + PUNCTUATION, zones: [
    [0x82, 0x83, 0x40, 10], [0x81, 0x81, 0x40, 11], [0x88, 0x98, 0x40, 13], [0x84, 0x87, 0x40, 15], [0x99, 0x9f, 0x40, 19],
    [0xe0, 0xfc, 0x40, 19],
  ] }],
  ["euc-jp", { label: "euc-jp", common: KANA + KANJI + PUNCTUATION, zones: [
    [0xa4, 0xa5, 0xa1, 10], [0xa1, 0xa3, 0xa1, 13], [0xb0, 0xcf, 0xa1, 13], [0x8e, 0x8e, 0xa1, 13], [0xa6, 0xf4, 0xa1, 19],
  ] }],
]);

/**
 * Estimates how many bits it takes to write `words` as Korean, Chinese or Japanese in a page: the fewer, the likelier.
 * It stops counting at `limit`.
 */
export function doubleByteCost(words: Buffer, { label, zones, common }: DoubleBytePage, limit: number): number {
  const decoder = new TextDecoder(label);
  const isLetter = (at: number): boolean => /[A-Za-z]/.test(String.fromCharCode(words[at] ?? 0));
  let [bits, run, previous] = [0, 0, ""];
  for (let at = 0; at < words.length && bits < limit; at++) {
    const [first, second] = [words[at] ?? 0, words[at + 1] ?? 0];
    if (first < 0x80) {
      bits +=
        asciiBits(first) + (run > 0 && isLetter(at) ? BESIDE_LETTER_BITS : 0) + (run === 1 ? LONE_CHARACTER_BITS : 0);
      [run, previous] = [0, ""];
      continue;
    }
    if (run++ === 0 && isLetter(at - 1)) bits += BESIDE_LETTER_BITS;
    if (label === "gb18030" && /^[\x81-\x84\x90-\x98]\d[\x81-\xfe]\d/.test(words.toString("latin1", at, at + 4))) {
      [bits, at] = [bits + FOUR_BYTE_BITS, at + 3];
      continue;
    }
    const zone = zones.find(([from, to, lowest]) => from <= first && first <= to && lowest <= second && second < 0xff);
    if (!zone) {
      bits += label === "shift_jis" && first >= 0xa1 && first <= 0xdf ? HALF_WIDTH_KANA_BITS : INVALID_BITS;
      continue;
    }
    const character = decoder.decode(words.subarray(at, ++at + 1));
    // Node's decoder lacks the syllables that CP949 adds to EUC-KR.
    const isInvalid = character.includes("\uFFFD") && !(label === "euc-kr" && (first < 0xa1 || second < 0xa1));
    if (isInvalid) bits += INVALID_BITS;
    else if (character === previous && zone[3] <= 15 && first < 0xb0) bits += REPEATED_BITS;
    else bits += common.includes(character) ? COMMON_BITS : zone[3];
    previous = character;
  }
  return bits;
}
