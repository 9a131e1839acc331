"use strict";
for (const method of document.querySelectorAll(".method")) {
  const rowsOf = (pane) => [...method.querySelectorAll(`.${pane} .row`)];
  const [source, il, tree, code] = ["source", "il", "tree", "code"].map(rowsOf);
  const notes = method.querySelectorAll("template");
  const numbers = (row, name) => row.dataset[name]?.split(" ").map(Number) ?? [];
  const show = (pane, wanted) => {
    const copies = [...new Set(wanted)].map((number) => notes[number].content.cloneNode(true));
    method.querySelector(`.${pane} .body`).replaceChildren(...copies);
  };

  // A selection's own nodes. The other panes take their links from those, as in the terminal.
  function nodesOf(row) {
    if (tree.includes(row)) return [row];
    if (row.dataset.node) return [tree[row.dataset.node]];
    if (source.includes(row)) return tree.filter((it) => sharesLine(it, row));
    return tree.filter((it) => row.dataset.il && it.dataset.il === row.dataset.il);
  }

  function sharesLine(row, line) {
    return numbers(row, "lines").includes(numbers(line, "lines")[0]);
  }

  function linksOf(selected) {
    const links = new Map();
    const own = nodesOf(selected);
    for (const node of code.includes(selected) ? [] : own) {
      tree.slice(tree.indexOf(node), node.dataset.end).forEach((it) => links.set(it, "under"));
    }
    own.forEach((node) => links.set(node, "own"));
    const offsets = new Map([...links].filter(([, it]) => it === "under").map(([node]) => [node.dataset.il, "under"]));
    [selected, ...own].forEach((row) => offsets.set(row.dataset.il, "own"));
    offsets.delete(undefined);
    for (const row of [...il, ...code]) {
      let link = row.dataset.node ? links.get(tree[row.dataset.node]) : offsets.get(row.dataset.il);
      if (source.includes(selected) && sharesLine(row, selected)) link = "own";
      if (link) links.set(row, link);
    }
    links.set(selected, "own");
    for (const [row, link] of source.includes(selected) ? [] : [...links]) {
      if (link === "own") numbers(row, "lines").forEach((line) => links.set(source[line], link));
    }
    links.delete(undefined);
    return links;
  }

  function select(selected) {
    const links = linksOf(selected);
    for (const rows of [source, il, tree, code]) {
      for (const row of rows) {
        for (const name of ["own", "under"]) row.classList.toggle(name, links.get(row) === name);
        row.classList.toggle("cursor", row === selected);
      }
      const first = rows.includes(selected) ? selected : rows.find((it) => links.get(it) === "own");
      const body = first?.parentElement;
      if (first && (first.offsetTop < body.scrollTop || first.offsetTop + first.offsetHeight > body.scrollTop + body.clientHeight)) {
        body.scrollTop = first.offsetTop - body.clientHeight / 3;
      }
    }
    const isOwn = (row) => links.get(row) === "own";
    const instructions = code.includes(selected) ? [selected] : code.filter(isOwn);
    const told = [...instructions, ...tree.filter((it) => isOwn(it) && (it === selected || !instructions.length))];
    show("why", [...told.flatMap((it) => numbers(it, "why")), ...numbers(selected, "terms")]);
    const picture = instructions.flatMap((it) => numbers(it, "frame")).slice(0, 1);
    if (picture.length) show("frame", picture);
  }

  method.addEventListener("click", (event) => {
    const row = event.target.closest(".row");
    if (row) select(row);
  });
  method.addEventListener("keydown", (event) => {
    const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!way) return;
    const current = event.target.querySelector(".cursor") ?? event.target.querySelector(".own");
    const next = current ? current[way] : event.target.querySelector(".row");
    if (next) select(next);
    event.preventDefault();
  });
  // The header and the table of locals are above the code, which is what the reader came for.
  const start = code.find((it) => it.dataset.frame)?.previousElementSibling;
  if (start) start.parentElement.scrollTop = start.offsetTop;
}
