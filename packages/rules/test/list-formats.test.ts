import { expect, test } from 'vitest';
import { parseListBytes } from '../src/lists/parse-list.ts';

const CLEAN = ['012345678901', '223456789012', '323456789012'];
const [a, b, c] = CLEAN;

async function read(name, content, options = {}) {
  return parseListBytes(Buffer.from(content), { name, ...options }).then(
    (entries) => [...entries],
    (error) => error.at(name),
  );
}

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const ID = { column: 'id' };

test.each([
  ['one entry a line', 'l.txt', `${a}\n${b}\n${c}\n`],
  ['no last line break', 'l', `${a}\n${b}\n${c}`],
  ['Windows line ends and a byte order mark', 'l.txt', `\uFEFF${a}\r\n${b}\r\n${c}\r\n`],
  ['old Mac line ends', 'l.txt', `${a}\r${b}\r${c}\r`],
  ['blank rows and outer spaces', 'l.txt', `\n  ${a}\t\n \n${b}\u00a0\n\n${c} \n\n`],
  ['comments and repeats', 'l.txt', `# From the CMDB, daily\n${a}\n${b}\n${a}\n${c}\n`],
  ['UTF-16', 'l.txt', utf16(`${a}\r\n${b}\r\n${c}\r\n`)],
  ['big-endian UTF-16', 'l.txt', utf16(`${a}\n${b}\n${c}`).swap16()],
  ['quotes', 'l.csv', `"${a}"\n "${b}" \n${c}\n`],
  ['the quotes of SQL or of a formula', 'l.csv', `="${a}"\n'${b}',\n'${c}'\n`],
  ['empty columns', 'l.csv', `${a};;\n${b};;\n;;\n${c};;\n`],
  ['a header', 'l.csv', `ID \n${a}\n${b}\n${c}\n`, ID],
  ['several columns', 'l.csv', `name,id\n"x, y",${a}\n"two\nlines",${b}\nnone,\nz,${c}\n`, ID],
  ['semicolons', 'l.csv', `sep=;\nname;id\nx, y;${a}\ny;${b}\nz;${c}\n`, ID],
  ['tabs', 'l.txt', `name\tid\n\t${a}\ny\t${b}\nz\t${c}\n`, ID],
  ['a title', 'l.csv', `Accounts, by id\n,\nid,name\n${a},x\n${b},y\n${c}\n`, ID],
  ['a header in words', 'l.csv', `Account ID\n${a}\n${b}\n${c}`, { column: 'account_id' }],
  ['no header', 'l.csv', `x,${a}\ny,${b}\nz,${c}\n`, { columnNumber: 2 }],
  ['a JSON array', 'l.json', `["${a}", ${b}, " ${c}", null]`],
  ['a JSON array under any name', 'l', `[\n"${a}","${b}","${c}"]`],
  ['JSON objects', 'l.json', JSON.stringify(CLEAN.map((id) => ({ id, name: 'x' }))), ID],
  ['a YAML array', 'l.yaml', `# ids\n---\n- ${a}\n- '${b}'\n- ${c} # new\n`],
  ['a YAML array under any name', 'l', `# ids\n\n- ${a}\n- ${b}\n- ${c}\n`],
  ['a YAML array on one line', 'l', `[${a}, ${b}, ${c}]`],
  ['YAML objects', 'l.yml', CLEAN.map((id) => `- id: ${id}\n  tags:\n  - x\n`).join(''), ID],
])('a list with %s has the clean entries', async (_, name, content, options?) => {
  expect(await read(name, content, options)).toEqual(CLEAN);
});

test.each([
  [['Acme, Inc.', 'Globex Ltd', 'Initech']],
  [['#ff0000', '5" disk', 'NO']],
  [['global', 'us-east-1', 'eu-west-1']],
])('the entries %j of a plain file stay as they are', async (entries) => {
  expect(await read('l.txt', entries.join('\n'))).toEqual(entries);
});

test.each([
  ['l.txt', '', 'l.txt: has no entries'],
  ['l.json', ' \n', 'has no entries'],
  ['l.txt', `\`\`\`\n${a}\n\`\`\`\n`, 'starts with a Markdown fence'],
  ['l.csv', `id,cost\n${a},1\nTotal,1\n`, 'line 3: this looks like a row of totals', ID],
  ['l.json', '[]', 'has no entries'],
  ['l.csv', 'id\n', 'has no entries', ID],
  ['l.csv', `\nAccount\n${a}\n${b}\n`, 'line 2: this looks like a header or a title. Set column'],
  ['l.txt', `account_id\n${a}\n${b}\n`, 'line 1: this looks like a header'],
  ['l.txt', `All our accounts\n\n${a}\n${b}\n`, 'line 1: this looks like a header'],
  ['currencies', 'Currency\nUSD\n', 'line 1: this looks like a header'],
  ['l.csv', `${a}\n${b},x\n${c}\n`, 'line 2: this line has 2 columns. Set column'],
  ['l', 'USD EUR GBP\n', 'line 1: the only entry has spaces in it'],
  ['l', `ids:\n  - ${a}\n  - ${b}\n`, 'must be an array'],
  ['l', `{\n  "ids": ["${a}"]\n}`, 'must be an array'],
  ['l.yaml', '['.repeat(20_000) + ']'.repeat(20_000), 'l.yaml'],
  ['l', 'USD, EUR, GBP', 'line 1: this line has 3 columns'],
  ['l.csv', `name\n${a}\n`, 'none of the first 20 lines is a header with "id"', ID],
  ['l.csv', `id,ID\n${a},${b}\n`, 'line 1: two columns are named "id"', ID],
  ['l.csv', `name,id\nx, y,${a}\n`, 'line 2: this line has more columns than the header', ID],
  ['l.csv', `name,id\nx,${a}\ny`, 'line 3: this line ends before column 2', ID],
  ['l.csv', `${a}\n"${b}\n${c}\n`, 'line 2: a quote is not closed'],
  ['l.csv', `${a}\n"${b}\n${c}"\n`, 'line 3: an entry spans several lines'],
  ['l.csv', `${a}\n2.23457E+11\n`, 'line 2: a spreadsheet has rounded this number'],
  ['l.txt', Buffer.from(`${a}\nZ\xfcrich\n`, 'latin1'), 'line 2: this is not UTF-8'],
  ['l.json', `[\n"${a}",\n"${b}`, 'line 3: is not valid JSON'],
  ['l.json', `{"ids": ["${a}"]}`, 'must be an array'],
  ['l.json', `[{"id": "${a}"}]`, 'item 1 is an object. Set column'],
  ['l.json', `[{"id": "${a}"}, {}]`, 'item 2 has no key "id"', ID],
  ['l.json', '[1, 9007199254740993]', 'item 2 must be in quotes'],
  ['l.yaml', `${'- x\n'.repeat(1500)}- [y]\n`, 'line 1501: item 1501 is not a single value'],
  ['l.yaml', `- ${a}\n- "${b}`, 'line 2: is not valid YAML'],
  ['l.yaml', `[${'x, '.repeat(100_000)}]`, 'is too large to read as YAML'],
])('%s is refused with the cause (%#)', async (name, content, cause, options?) => {
  const message = await read(name, content, options);
  expect(message).toContain(cause);
  expect(message).not.toMatch(/\d{12}/);
});

test('a first line that looks like a header is an entry if the rule says so', async () => {
  const entries = ['global', 'us-east-1', 'eu-west-1'];
  expect(await read('l.csv', entries.join('\n'), { columnNumber: 1 })).toEqual(entries);
});

test('other work runs while a long list is parsed', async () => {
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  const ids = Array.from({ length: 20_000 }, (_, id) => String(id));
  expect(await read('l.json', JSON.stringify(ids))).toEqual(ids);
  clearImmediate(next);
  expect(turns).toBeGreaterThanOrEqual(9);
});
