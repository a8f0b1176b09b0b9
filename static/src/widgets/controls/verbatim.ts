/** For a field that must hold exactly what was typed. */
export const VERBATIM = { spellcheck: false, autocapitalize: "off", autocomplete: "off" } as const;
