export { reportCsv } from './csv.ts';
export { reportText } from './text.ts';
