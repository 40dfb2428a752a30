import { IMPORT_MAP } from "./scripts.js";

/** The static HTML shell. The script draws the page into it. */
export const DOCUMENT = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Forge</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/style.css">
<script type="importmap">${IMPORT_MAP}</script>
<script type="module" src="/page/main.js"></script>
</head>
<body>
<noscript>The dashboard needs JavaScript. In a terminal, <code>forge report</code> shows a summary.</noscript>
<div id="page"></div>
</body>
</html>
`;

export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#c2571a"/><path d="M10 8h13v4h-9v3h7v4h-7v6h-4z" fill="#fff"/></svg>`;
