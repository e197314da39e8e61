// A fact's panel: its figures, and its sentences with their documents.
const STATUS_TITLES = { asserted: "Stated in", negated: "Denied in", uncertain: "Uncertain in" };

const relationWords = (text) => make("span", { className: "relation" }, text);

function statementWords(statement) {
  const { head, relation, tail } = statement;
  return make("span", {}, head.name, " ", relationWords(relation.label), " ", tail.name, badgesOf(statement));
}

// Only an address on the web becomes a link.
function citation({ id, title, date, url }) {
  const href = [url, id].find((text) => /^https?:\/\/\S/i.test(text ?? ""));
  const name = href ? make("a", { href, target: "_blank", rel: "noopener noreferrer" }, title || id) : title || id;
  return [name, title && !href && ` (${id})`, date && make("time", {}, date)];
}

// A sentence with both mentions marked. `beside` gives what stands after each of its documents.
function quoteBlock({ status, parts, documents }, beside = () => null) {
  const words = parts.map(([text, role]) => (role ? make("mark", { className: role }, text) : text));
  const sources = documents.map((source) => make("cite", {}, citation(source), beside(source)));
  return make("blockquote", { className: status }, make("p", {}, words.length ? words : "(no sentence)"), sources);
}

function evidencePanel(statement) {
  const { head, relation, tail, weight, documents, confidence, quotes } = statement;
  const withStatus = (status) => quotes.filter((quote) => quote.status === status);
  const cited = new Set(withStatus("asserted").flatMap((quote) => quote.documents));
  const isCutShort = cited.size < documents;
  const figures = weight ? `Weight ${figure(weight)}, ${count(documents, "document")}` : "No document asserts it";
  const beside = (source) => documents > 1 && cited.has(source) && wrongButton(statement, source);
  const content = [
    heading(entityLink(head, "head"), relationWords(`↓ ${relation.label}`), entityLink(tail, "tail")),
    note(`${figures}, confidence ${decimal(confidence)}`, badgesOf(statement)),
    periodLines(statement),
    make("p", { className: "actions" }, wrongButton(statement)),
    !statement.shown && hiddenNote("this from the picture and the lists"),
    Object.entries(STATUS_TITLES).map(([status, title]) =>
      section(title, withStatus(status).map((quote) => quoteBlock(quote, beside)))),
    isCutShort && note("These are its best sentences. ", make("code", {}, "factmill show --sentences N"), " gives more."),
  ];
  return { title: inWords(statement), content, selected: statement, facts: [statement] };
}
