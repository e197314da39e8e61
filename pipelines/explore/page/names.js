// Entities by name, as `factmill show` finds and suggests them.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", æ: "ae", œ: "oe", þ: "th", ß: "ss" };
const LEAST_LIKENESS = 0.72;

// A name's words, without letter case, accents and punctuation.
function wordsOf(text) {
  const letters = text.replace(/['‘’ʻʼʿʾ`´™®]/g, "").normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase();
  const plain = letters.replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
  return plain.split(/[\s\p{P}]+/u).filter(Boolean);
}

function spellingOf(text) {
  const words = wordsOf(text);
  const initials = words.filter((word) => !["of", "the", "and", "for"].includes(word)).map((word) => word[0]);
  return { text, words, joined: words.join(""), sorted: words.toSorted().join(" "), initials: initials.join("") };
}

// The ways in which what is typed can match a name, the best first.
const MATCHES = [
  (typed, name) => typed.joined === name.joined,
  (typed, name) => typed.sorted === name.sorted,
  (typed, name) => name.initials.length > 1 && typed.joined === name.initials,
  (typed, name) => typed.words.every((part) => name.words.some((word) => word.startsWith(part))),
  (typed, name) => !/^[a-z]{1,3}$/.test(typed.joined) && name.joined.includes(typed.joined),
];

// From 0 to 1: the share of two texts' letters that they have in the same order.
function likeness(first, second) {
  let row = new Array(second.length + 1).fill(0);
  for (const letter of first) {
    const next = [0];
    for (let at = 0; at < second.length; at++) {
      next.push(letter === second[at] ? row[at] + 1 : Math.max(row[at + 1], next[at]));
    }
    row = next;
  }
  return (2 * row.at(-1)) / (first.length + second.length);
}

function matchRank(typed, name) {
  const rank = MATCHES.findIndex((matches) => matches(typed, name));
  return rank < 0 ? Infinity : rank;
}

function typoRank(typed, name) {
  const wholes = [name.joined, ...name.words].filter((text) => Math.abs(text.length - typed.joined.length) < 9);
  const best = Math.max(0, ...wholes.map((text) => likeness(typed.joined, text)));
  return best < LEAST_LIKENESS ? Infinity : -Math.round(10 * best);
}

// Each entity that `rankOf` finds, with the spelling that it was found by.
function ranked(typed, rankOf) {
  const found = entities.map((entity) => {
    entity.spellings ??= [...new Set([entity.name, ...entity.aliases])].map(spellingOf);
    const ranks = entity.spellings.map((name) => rankOf(typed, name));
    const rank = Math.min(...ranks);
    return { entity, rank, alias: entity.spellings[ranks.indexOf(rank)].text };
  });
  const thingsFirst = (first, second) => first.entity.isAttribute - second.entity.isAttribute;
  return found.filter(({ rank }) => rank < Infinity).sort((first, second) =>
    first.rank - second.rank || thingsFirst(first, second) || second.entity.degree - first.entity.degree);
}

// The entities with such a name, or else with `areNear` those whose names are like it.
function findEntities(text) {
  const [entity, typed] = [entityById.get(text.trim()), spellingOf(text)];
  if (entity) return { found: [{ entity }] };
  if (!typed.joined) return { found: entities.filter(({ name }) => name === text.trim()).map((entity) => ({ entity })) };
  const found = ranked(typed, matchRank);
  return found.length ? { found } : { found: ranked(typed, typoRank), areNear: true };
}
