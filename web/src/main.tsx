import { render } from "preact";

import { App } from "./app";
import { openFile } from "./data/file";
import { connectToServer } from "./data/server";
import { SourceContext } from "./data/source";
import { Problem } from "./parts/remarks";
import "./style/theme.css";
import "./style/frame.css";
import "./style/parts.css";
import "./style/controls.css";
import "./style/figures.css";
import "./style/views.css";

async function start(root: HTMLElement) {
  const report = document.getElementById("report")?.textContent;
  try {
    const source = report ? await openFile(report) : connectToServer();
    render(
      <SourceContext.Provider value={source}>
        <App />
      </SourceContext.Provider>,
      root,
    );
  } catch (error) {
    render(
      <Problem>This file is damaged, or the browser is too old: {String(error)}</Problem>,
      root,
    );
  }
}

void start(document.getElementById("page") ?? document.body);
