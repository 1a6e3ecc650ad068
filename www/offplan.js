// Defines <offload-plan>. It works both as a classic script and as a module, from any origin.
{
  const script = document.currentScript;
  const own = script instanceof HTMLScriptElement ? script.src : "";
  import(own ? new URL("lib/element.js", own).href : "./lib/element.js");
}
