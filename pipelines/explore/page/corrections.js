// What the reader has marked, as rows for the overrides file. The browser keeps them for this knowledge base.
const COLUMNS = ["action", "name", "relation", "other", "document"];
const [STORAGE_KEY, FILE_NAME] = [`factmill corrections ${data.fingerprint}`, "corrections.csv"];
// Each row as JSON.
let corrections = new Set();

// A browser may refuse a page its storage. The marks then last until the page is closed.
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function loadCorrections() {
  withStorage((storage) => (corrections = new Set(JSON.parse(storage.getItem(STORAGE_KEY)))));
}

function mark(row, isMarked) {
  corrections[isMarked ? "add" : "delete"](JSON.stringify(row));
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify([...corrections])));
  refresh();
}

const correctionRows = () => [...corrections].map((row) => JSON.parse(row));
const isMarked = (row) => corrections.has(JSON.stringify(row));
const dropRow = ({ head, relation, tail }, source) => ["drop", head.name, relation.inOverrides, tail.name, source?.id ?? ""];
const isMarkedWrong = (statement) => corrections.size > 0 && isMarked(dropRow(statement));
const markSame = (entity, other) => mark(["same", entity.name, "", other.name, ""], true);

// Marks a statement as wrong, or only as a wrong reading of one document.
function wrongButton(statement, source = null) {
  const row = dropRow(statement, source);
  const [offer, done] = source ? ["Wrong here", "Marked wrong here"] : ["Mark as wrong", "Marked as wrong"];
  const toggle = button(isMarked(row) ? done : offer, () => mark(row, !isMarked(row)));
  return Object.assign(toggle, { ariaPressed: isMarked(row) });
}

function sameNotices(entity) {
  const rows = correctionRows().filter(([action, name, , other]) => action === "same" && [name, other].includes(entity.name));
  return rows.map((row) => make("p", { className: "notice" }, correctionWords(row), ". ", button("Undo", () => mark(row, false))));
}

function correctionWords([action, name, relation, other, source]) {
  if (action === "same") return [name, " ", relationWords("is the same as"), " ", other];
  return [make("del", {}, name, " ", relationWords(relation), " ", other), source && small(` in ${source}`)];
}

// An apostrophe keeps a spreadsheet from running a name as a formula. factmill reads the name without it.
function csvCell(text) {
  const guarded = /^[=+\-@]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function downloadCorrections() {
  const lines = [COLUMNS, ...correctionRows()].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  make("a", { href, download: FILE_NAME }).click();
}

function instructions() {
  const command = (file) => make("pre", {}, `factmill extract --kb ${data.kb} --overrides ${file}`);
  const merging = `The knowledge base already has ${count(data.overrides, "override")}, which a new file would replace. `;
  return [
    make("p", { className: "actions" }, Object.assign(button(`Download ${FILE_NAME}`, downloadCorrections), { className: "main" })),
    make("h3", {}, "To apply them"),
    data.overrides
      ? [note(merging, "Add the downloaded rows to your overrides file, and run:"), command("YOUR-FILE")]
      : [note("Put the file beside the knowledge base, and run there:"), command(FILE_NAME)],
    note("They then hold for every later refresh. ", make("code", {}, "factmill view"), " writes the page anew."),
  ];
}

function correctionsPanel() {
  const line = (row) => make("div", { className: "row" }, make("span", {}, correctionWords(row)), button("Undo", () => mark(row, false)));
  const advice = "Open a fact and choose “Mark as wrong”, or an entity and choose “Same as…”.";
  const content = [
    heading("Corrections"),
    note(corrections.size ? "These marks are kept in this browser. They change the graph once they are applied." : advice),
    correctionRows().map(line),
    corrections.size && instructions(),
  ];
  return { title: "Corrections", content };
}

function connectCorrections() {
  loadCorrections();
  // Another tab may hold a page of the same knowledge base.
  addEventListener("storage", () => {
    loadCorrections();
    refresh();
  });
}
