import { Button, CopyButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { Card } from './blocks.tsx';
import { IconCheck, IconCopy } from './icons.ts';

function withKeysMarked(yaml: string): ReactNode[] {
  return yaml.split(/(?<=^[ -]*)(\w+)(?=:\s)/m).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="yaml-key">
        {part}
      </span>
    ),
  );
}

export function YamlCard({ title, yaml }: { title: string; yaml: string }): ReactNode {
  // Browsers offer the clipboard only on HTTPS and localhost.
  const copy = isSecureContext && (
    <CopyButton value={yaml}>
      {({ copied, copy: onClick }) => (
        <Button
          size="xs"
          variant="default"
          onClick={onClick}
          leftSection={copied ? <IconCheck size={14} /> : <IconCopy size={14} />}
        >
          {copied ? 'Copied' : 'Copy'}
        </Button>
      )}
    </CopyButton>
  );
  const download = (
    <Button
      size="xs"
      variant="default"
      component="a"
      download="rule.yaml"
      href={`data:text/yaml,${encodeURIComponent(yaml.toWellFormed())}`}
    >
      Download
    </Button>
  );
  return (
    <Card
      title={title}
      tools={
        <>
          {copy}
          {download}
        </>
      }
    >
      <div className="card-body">
        <pre>{withKeysMarked(yaml)}</pre>
      </div>
    </Card>
  );
}
