// The direction and language that a text should be set in.

const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/gu;
const SAMPLE = 2000;
// Japanese first, as it uses Chinese characters too, in forms of its own.
const LANGUAGES = [
  ["ja", /[\p{Script=Hiragana}\p{Script=Katakana}]/gu],
  ["ko", /\p{Script=Hangul}/gu],
  ["zh", /\p{Script=Han}/gu],
  ["th", /\p{Script=Thai}/gu],
  ["und-Arab", /\p{Script=Arabic}/gu],
];

function shareOf(pattern, text) {
  const sample = text.slice(0, SAMPLE);
  return (sample.match(pattern)?.length ?? 0) / (sample.match(/\p{L}/gu)?.length ?? 1);
}

// "auto" goes by the first letter, which is wrong for an Arabic sentence that opens with "BBC".
export const directionOf = (text) => (shareOf(RIGHT_TO_LEFT, text) > 0.5 ? "rtl" : "auto");

// The script chooses fonts, line height and line breaks. Empty means unknown.
export const languageOf = (text) => LANGUAGES.find(([, pattern]) => shareOf(pattern, text) > 0.15)?.[0] ?? "";

export const settingOf = (text) => ({ dir: directionOf(text), lang: languageOf(text) });
