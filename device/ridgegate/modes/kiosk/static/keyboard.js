// The on-screen keypad and keyboard. They type into the field that last had the focus.

const LAYOUTS = {
  keypad: ["1 2 3", "4 5 6", "7 8 9", "delete 0 enter"],
  letters: [
    "1 2 3 4 5 6 7 8 9 0",
    "q w e r t y u i o p",
    "a s d f g h j k l -",
    "shift z x c v b n m delete",
    "signs accents space . / enter",
  ],
  signs: [
    "! @ # $ % ^ & * ( )",
    "_ = + [ ] { } \\ | ~",
    "; : ' \" , < > ? ` €",
    "£ § ° ¿ ¡ delete",
    "letters accents space . / enter",
  ],
  accents: [
    "á à â ä ã å æ ç č ð",
    "é è ê ë í ì î ï ł ñ",
    "ó ò ô ö õ ø œ š ß þ",
    "shift ú ù û ü ý ž ğ delete",
    "signs letters space . / enter",
  ],
};
const LABELS = { delete: "⌫", shift: "⇧", signs: "#+=", accents: "áé", letters: "abc" };

export class Keyboard {
  // `board.dataset.keys` names the first layout, and `.enter` labels the key that submits.
  constructor(board, submit) {
    this.board = board;
    this.submit = submit;
    this.layout = board.dataset.keys;
    this.fields = [...board.closest("form").querySelectorAll("input.field")];
    for (const field of this.fields) field.addEventListener("focus", () => this.moveTo(field));
    board.addEventListener("pointerdown", (event) => event.preventDefault()); // keeps the focus
    board.addEventListener("click", ({ target }) => target.value && this.press(target.value));
    this.moveTo(this.fields[0]);
  }

  moveTo(field) {
    this.field = field;
    this.shifted = this.wantsCapital();
    field.focus();
    this.draw();
  }

  wantsCapital() {
    const { autocapitalize, value } = this.field;
    return autocapitalize === "characters" || (autocapitalize === "words" && /(^| )$/.test(value));
  }

  press(key) {
    if (key === "enter") return this.enter();
    if (key in LAYOUTS) {
      this.layout = key;
    } else if (key === "shift") {
      this.shifted = !this.shifted;
    } else {
      const { field } = this;
      const [start, end] = [field.selectionStart, field.selectionEnd];
      if (key === "delete") field.setRangeText("", start < end ? start : Math.max(0, end - 1), end);
      else field.setRangeText(key === "space" ? " " : key, start, end, "end");
      this.tapped = true;
      if (field.autocapitalize === "characters") return;
      if (this.shifted === this.wantsCapital()) return;
      this.shifted = !this.shifted;
    }
    this.draw();
  }

  enter() {
    const next = this.fields[this.fields.indexOf(this.field) + 1];
    if (next && !next.value) this.moveTo(next);
    else this.submit();
  }

  // After a refusal: what was hidden cannot be corrected, only typed again.
  forgetSecrets() {
    const secrets = this.fields.filter((field) => field.type === "password");
    for (const field of secrets) field.value = "";
    if (secrets.length) this.moveTo(secrets[0]);
  }

  draw() {
    const rows = LAYOUTS[this.layout].map((keys) => {
      const row = document.createElement("div");
      row.append(...keys.split(" ").map((key) => this.button(key)));
      return row;
    });
    this.board.replaceChildren(...rows);
  }

  button(key) {
    const button = document.createElement("button");
    const named = key.length > 1;
    button.type = "button";
    button.tabIndex = -1;
    button.value = !named && this.shifted && key !== "ß" ? key.toUpperCase() : key;
    button.textContent = key === "enter" ? this.board.dataset.enter : (LABELS[key] ?? button.value);
    if (key in LABELS) button.ariaLabel = key;
    if (key === "shift") button.ariaPressed = this.shifted;
    if (named) button.className = key === "enter" ? "wide go" : "wide";
    return button;
  }
}
