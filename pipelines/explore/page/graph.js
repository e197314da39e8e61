// The page's data as objects that point to each other.
//
// A statement is a fact, or a doubt: something that documents only deny or leave uncertain.
// An attribute is an entity that is a date, number, sum, title or kind. It describes others, and is not drawn.
const data = JSON.parse(byId("data").textContent);
const { entities, statements } = data;
const entityById = new Map(entities.map((entity) => [entity.id, Object.assign(entity, { facts: [], doubts: [] })]));
const relationById = new Map(data.relations.map((relation) => [relation.id, relation]));

statements.sort((first, second) => second.weight - first.weight || second.confidence - first.confidence);
for (const statement of statements) {
  const [head, relation, tail] = statement.key;
  Object.assign(statement, {
    id: statement.key.join(" "),
    head: entityById.get(head),
    relation: relationById.get(relation),
    tail: entityById.get(tail),
    isDenied: statement.quotes.some((quote) => quote.status === "negated"),
  });
  for (const quote of statement.quotes) quote.documents = quote.documents.map((number) => data.documents[number]);
  for (const end of new Set([statement.head, statement.tail])) {
    (statement.status === "asserted" ? end.facts : end.doubts).push(statement);
  }
}

const statementById = new Map(statements.map((statement) => [statement.id, statement]));
const facts = statements.filter((statement) => statement.status === "asserted");
// What the picture has as dots and as lines.
const nodes = entities.filter((entity) => entity.facts.length && !entity.isAttribute);
const links = facts.filter(({ head, tail }) => !head.isAttribute && !tail.isAttribute);

const otherEnd = (statement, entity) => (statement.head === entity ? statement.tail : statement.head);
const inWords = ({ head, relation, tail }) => `${head.name} → ${relation.label} → ${tail.name}`;
const isShown = (item) => item.shown;
const mostShownFirst = (first, second) => second.shownFacts - first.shownFacts || second.degree - first.degree;

// Whether a period or deed may hold at the end of a day: the rule of `export --as-of`.
function holds({ begins, ends, former }, day) {
  if (begins && day < begins) return false;
  if (!ends) return !former;
  const nextDay = new Date(Date.parse(day) + 86_400_000).toISOString();
  return ends >= nextDay.slice(0, ends.length);
}
