import { Option } from 'commander';

export function outputOption(...otherFormats: string[]): Option {
  const formats = ['text', 'json', ...otherFormats];
  return new Option('--output <format>', 'how to report').choices(formats).default('text');
}
