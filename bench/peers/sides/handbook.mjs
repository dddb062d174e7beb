const writeRule = (_, at) => `Rule ${at}: parcels of class ${at % 17} go by the route that their label names.\n`;

/** 80 KB, which the scripted model counts as 20,000 tokens. */
export const HANDBOOK = `${Array.from({ length: 1300 }, writeRule).join('').slice(0, 79_998)}\n\n`;
